# The ablation that the array recipes share. A system is FRONT_END.RECOGNIZER, in exp/ablation/SET/TURNS/.

front_ends="one_channel wpe gss two_stage gev"
voters="two_stage gss gev"

front_end_options() {
  case $1 in
    one_channel) options=(--gss beamformer=none --gss reference=1 --gss wpe_iterations=0) ;;
    wpe) options=(--gss beamformer=none --gss reference=1) ;;
    gss) options=(--gss stages=1) ;;
    two_stage) options=(--gss stages=2) ;;
    gev) options=(--gss beamformer=gev) ;;
  esac
  options+=(--channels array --device "$device" --threads "$nj")
  [[ $2 == blind ]] || options+=(--rttm "$2")
}

# ablate SET NAME RTTM SCORE_OPTION...: recognition, voting and scoring of data/SET. RTTM may be `blind`.
ablate() {
  local folder=exp/ablation/${1//\//_}/$2 front role system systems=()
  if stage 3 "recognize $1 with $2 turns"; then
    for role in first second ${third:+third}; do
      for front in $front_ends; do
        [[ $role == first || " $voters " == *" $front "* ]] || continue
        front_end_options "$front" "$3"
        resolve "${!role}"
        [[ -e ${paths[0]} ]] || paths=("${!role}")
        decode talkover transcribe "data/$1" "${options[@]}" --asr-model "${paths[0]}" --nbest "$nbest" \
          --formats json -o "$folder/$front.$role"
      done
    done
  fi
  if stage 4 "vote on $1 with $2 turns"; then
    for role in first second ${third:+third}; do
      for front in $voters; do systems+=("$folder/$front.$role"); done
    done
    decode talkover rover "${systems[@]}" --weights "$weights" --formats json -o "$folder/rover.both"
  fi
  if stage 5 "score $1 with $2 turns"; then
    for system in "$work/$folder"/*/; do
      talkover score wer --ref "$work/data/$1" --hyp "$system" --metrics cpwer --json "${@:4}" >"${system%/}.partial"
      mv "${system%/}.partial" "${system%/}.wer.json"
    done
  fi
}

# tabulate_ablation: exp/results.md, for everything that was scored.
tabulate_ablation() (
  cd "$work"
  python "$egs/common/tabulate_ablation.py" "$first" "$second"
)
