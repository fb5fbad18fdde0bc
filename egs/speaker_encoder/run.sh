#!/usr/bin/env bash
# Fine-tunes the embedded speaker encoder, and fits its voice spaces and its judge. The result, exp/model, is a folder
# for --speaker-model. Stages: 1 prepare, 3 train, 4 average, 5 fit, 8 score. Each option is --NAME VALUE.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

corpus=               # the folder with train-clean-5 and dev-clean-2
train_corpus=         # in its place: folders of training readers, parted by colons
test_corpus=          # and of other readers
hold_out=0            # how many of the training readers, the highest numbers, to move to those others
noise=                # optional: MUSAN, or any folder of noises
emodb=                # optional: Berlin EmoDB, whose actors show how moods change a voice
init=original         # Resemblyzer's weights, from its wheel; or ge2e, the shipped ones; or a checkpoint
config=conf/train.yaml # the training
average_last=3        # epochs
fit_options=          # for tools/linker, parted by blanks
work=                 # the folder for data/, dump/ and exp/; by default this one
stage=1               # the first stage to run
stop_stage=9          # the last
nj=2                  # processes; one trains, and the others simulate
ngpu=0                # GPUs to train on
overrides=            # Hydra overrides for every training, parted by blanks
. ../common/options.sh
. ./cmd.sh
. ./path.sh
. ../common/stages.sh
. ../common/librispeech.sh

export PYTHONPATH=$egs/..${PYTHONPATH:+:$PYTHONPATH}
resolve "$init"
[[ ! -f ${paths[0]} ]] || init=${paths[0]}

if stage 1 prepare; then
  prepare_librispeech
  [[ -z $noise ]] || prepare noise "$noise" noise
  [[ -z $emodb ]] || prepare emodb "$emodb" emodb
  once python "$recipe/local/split_readers.py" data/train data/known data/judge
  once talkover prepare combine data/train ${emodb:+data/emodb} -o data/encoder
  once talkover prepare combine data/known ${emodb:+data/emodb} -o data/spaces
  if [[ $init == original ]]; then
    once python -m pip download --quiet --no-deps resemblyzer==0.1.4 --dest exp/original
    once python "$recipe/local/import_ge2e.py" "$work"/exp/original/*.whl exp/original.safetensors
  fi
fi

if stage 3 train; then
  [[ $init != original ]] || init=exp/original.safetensors
  train speaker encoder "$config" init="$init" data.speech=data/encoder data.valid=data/unseen \
    ${noise:+simulation.noise.data=data/noise}
fi

if stage 4 average; then
  once talkover average exp/encoder --last "$average_last" -o exp/model/ge2e.safetensors
fi

if stage 5 fit; then
  read -r -a options <<<"$fit_options"
  once python -m tools.linker data/spaces data/judge exp/model --speaker-model exp/model --threads "$nj" \
    ${noise:+--noise data/noise} ${options[@]+"${options[@]}"}
fi

if stage 8 score; then
  cd "$work"
  python -m tools.bench_voices data/unseen exp/model | tee exp/results.md
fi
