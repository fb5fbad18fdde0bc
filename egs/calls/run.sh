#!/usr/bin/env bash
# Empathetic speech synthesis: FastSpeech 2 pretrained on JSUT and fine-tuned on CALLS and STUDIES, and HiFi-GAN.
# CALLS is for research only, and so is every model that learns from it.
# Stages: 1 prepare, 2 align, 3 compare the corpora, 4 pretrain, 5 fine-tune, 6 vocoder, 7 measure, 8 synthesize, 9 MOS.
# A system is DOMAIN.CONDITIONS. The domain is calls, studies or both. The conditions are none, or any of
# agent_emotion, user_emotion, speaker, context and adversarial, joined by +. Each option is --NAME VALUE.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

jsut=                 # the folder of JSUT
calls=                # that of CALLS
studies=              # that of STUDIES
demo=                 # with no value: synthesize English stand-ins for these, and train tiny models in demo/
dialogues=200         # how many of those calls to synthesize
systems=              # parted by colons; by default calls.none, calls.context, and both with every condition
adversarial=0.1       # the strength of domain-adversarial training, in the systems that have it
vocoder=hifigan       # or griffin_lim, which needs no training
test=calls            # the corpus whose test dialogues are measured and listened to
count=10              # utterances of each system in the listening test
ratings=              # the files that listeners saved, or their folder
conf=                 # the folder of configs: conf, or conf/demo
average_last=5        # epochs of FastSpeech 2
work=                 # the folder for data/, dump/ and exp/; by default this one
stage=1               # the first stage to run
stop_stage=9          # the last
nj=2                  # processes; one trains, and the others read examples
ngpu=0                # GPUs to train on
overrides=            # Hydra overrides for every training, parted by blanks
. ../common/options.sh
needs="parselmouth espnet2"
. ./cmd.sh
. ./path.sh
[[ -z $demo ]] || work=${work:-$PWD/demo}
. ../common/stages.sh

conf=${conf:-$recipe/conf${demo:+/demo}}
language=ja
encoder=()
if [[ -n $demo ]]; then
  jsut=$work/corpora/jsut calls=$work/corpora/calls studies=$work/corpora/studies
  language=en average_last=1 encoder=(--sentences sentence-transformers/all-MiniLM-L6-v2)
fi
[[ $vocoder =~ ^(hifigan|griffin_lim)$ ]] || fail "--vocoder takes hifigan or griffin_lim" 2
[[ $test =~ ^(calls|studies)$ ]] || fail "--test takes calls or studies" 2
IFS=: read -r -a chosen <<<"${systems:-calls.none:calls.context:both.agent_emotion+user_emotion+speaker+context+adversarial}"
condition='(agent_emotion|user_emotion|speaker|context|adversarial)'
models=()
for system in "${chosen[@]}"; do
  [[ $system =~ ^(calls|studies|both)\.(none|$condition(\+$condition)*)$ ]] || fail "there is no system $system; see --help" 2
  models+=("exp/$system.safetensors")
done
steps=(python "$recipe/local/steps.py")

if stage 1 prepare; then
  [[ -z $demo ]] || once python "$recipe/local/make_demo_corpus.py" corpora --dialogues "$dialogues"
  prepare calls "$calls" calls
  prepare studies "$studies" studies
  prepare jsut "$jsut" jsut
fi

if ! python -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("espnet2"))'; then
  make --no-print-directory -s -C "$egs/../tools" espnet >&2 # into the checkout's environment, which path.sh chose
fi

if stage 2 "phonemes and alignment"; then
  once "${steps[@]}" align data/jsut data/calls data/studies --language $language
fi

if stage 3 "compare the corpora"; then
  once "${steps[@]}" compare data/calls data/studies --language $language ${encoder[@]+"${encoder[@]}"}
fi

if stage 4 pretrain; then
  train tts jsut "$conf/pretrain.yaml" data.speech=data/jsut data.language=$language
  average jsut
fi

if stage 5 fine-tune; then
  for system in "${chosen[@]}"; do
    options=(data.speech="data/${system%.*}")
    [[ $system != both.* ]] || options=('data.speech=[data/calls,data/studies]')
    [[ $system != *adversarial* ]] || options+=(adversarial="$adversarial")
    for name in agent_emotion user_emotion speaker context; do
      options+=("conditions.$name=$([[ $system == *$name* ]] && echo true || echo false)")
    done
    train tts "$system" "$conf/finetune.yaml" init=exp/jsut.safetensors data.language=$language "${options[@]}"
    average "$system"
  done
  once "${steps[@]}" cards exp/jsut.safetensors "${models[@]}"
fi

if [[ $vocoder == hifigan ]] && stage 6 vocoder; then
  train vocoder hifigan "$conf/vocoder.yaml" 'data.speech=[data/jsut,data/calls,data/studies]' data.language=$language
  average_last=1 average hifigan
  once "${steps[@]}" cards exp/hifigan.safetensors
fi

if stage 7 "measure on the test dialogues"; then
  (cd "$work" && "${steps[@]}" measure "data/$test" "${models[@]}" --language $language)
  [[ -z $demo ]] || printf '\nThe speech is synthetic.\n' >>"$work/exp/results.md"
  cat "$work/exp/results.md"
fi

if stage 8 "synthesize, and write the listening test"; then
  options=(--count "$count" --language "$language")
  [[ $vocoder != hifigan ]] || options+=(--vocoder exp/hifigan.safetensors)
  once ${decode_prefix[@]+"${decode_prefix[@]}"} "${steps[@]}" synthesize "data/$test" "${models[@]}" "${options[@]}"
  echo "Give listeners the folder $work/exp/listening, and their files to --stage 9 --ratings."
fi

if stage 9 MOS; then
  resolve "$ratings"
  if [[ -n $ratings || ! -f $work/exp/mos.md ]]; then
    (cd "$work" && "${steps[@]}" mos ${paths[@]+"${paths[@]}"})
  elif [[ $work/exp/listening_key.json -nt $work/exp/mos.md ]]; then
    echo "The listening test has changed since exp/mos.md was written; --ratings renews it." >&2
  fi
  cat "$work/exp/mos.md"
fi
