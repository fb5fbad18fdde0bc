#!/usr/bin/env bash
# Guided source separation on simulated meetings, one kind for each file in conf/: what each step gains.
# Stages: 1 prepare, 2 simulate, 3 recognize, 4 vote, 5 score, 6 separate and score the sound, 9 tabulate.
# Each option is --NAME VALUE. Lists are parted by colons.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

corpus=               # any parts of LibriSpeech, with four readers or more
noise=                # optional: MUSAN, or any folder of noises
scenes=two:eight:close:moving:noisy # the kinds
count=4               # recordings of each
turns=exact:loose:blind # loose ones are whole utterances, and a second more at each end
overrides=            # Hydra overrides for the simulation, parted by blanks
first=openai/whisper-base # the recognizer
second=facebook/wav2vec2-base-960h # another, for the vote
nbest=1               # readings that each searches for
weights=1,1,1,0.5,0.5,0.5 # in the vote: of the first with three front ends, and of the second
work=                 # the folder for data/, dump/ and exp/; by default this one
stage=1               # the first stage to run
stop_stage=9          # the last
nj=2                  # threads
ngpu=0                # 1 to use a GPU
. ../common/options.sh
. ./cmd.sh
. ./path.sh
. ../common/stages.sh
. ../common/ablation.sh

for kind in ${turns//:/ }; do
  [[ $kind =~ ^(exact|loose|blind)$ ]] || fail "--turns takes exact, loose and blind, not $kind" 2
done

if stage 1 prepare; then
  prepare librispeech "$corpus" readers
  [[ -z $noise ]] || prepare noise "$noise" noise
fi

if stage 2 simulate; then
  parts=()
  for scene in ${scenes//:/ }; do
    simulate "$scene" --config "$recipe/conf/$scene.yaml" speech=data/readers count="$count" \
      ${noise:+simulation.noise.data=data/noise} ${more[@]+"${more[@]}"}
    parts+=("data/$scene")
  done
  once talkover prepare combine "${parts[@]}" -o data/simulated
  once python "$recipe/local/gather.py" data/simulated "${parts[@]}"
fi

for kind in ${turns//:/ }; do
  [[ $kind == blind ]] && rttm=blind || rttm=data/simulated/$kind.rttm
  ablate simulated "$kind" "$rttm"
  if stage 6 "separate with $kind turns"; then
    for front in one_channel wpe gss; do
      front_end_options "$front" "$rttm"
      decode talkover separate data/simulated "${options[@]}" -o "exp/tracks/$kind/$front"
      mkdir -p "$work/exp/ablation/simulated/$kind"
      score=$work/exp/ablation/simulated/$kind/$front.sdr.json
      talkover score separation --ref "$work/data/simulated/sources" --hyp "$work/exp/tracks/$kind/$front" \
        --rttm "$work/data/simulated/rttm" --json >"$score.partial"
      mv "$score.partial" "$score"
    done
  fi
done

if stage 9 tabulate; then
  tabulate_ablation
fi
