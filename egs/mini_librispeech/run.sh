#!/usr/bin/env bash
# EEND on simulated conversations of mini LibriSpeech's readers. Half the unseen readers tune it, and half score it.
# Stages: 1 prepare, 2 simulate, 3 train, 4 average, 5 adapt, 6 tune, 7 infer, 8 score, 9 tabulate.
# Each option is --NAME VALUE.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

corpus=               # the folder with train-clean-5 and dev-clean-2
train_corpus=         # in its place: folders of training readers, parted by colons
test_corpus=          # and of other readers
hold_out=0            # how many of the training readers, the highest numbers, to move to those others
noise=                # optional: MUSAN, or any folder of noises
config=conf/sa.yaml   # the model and its training; the experiment takes this file's name
adapt_config=conf/adapt.yaml # or none
teacher=false         # true: the default model, not the level, says where the training readers speak
count=200             # recordings in each simulated set
average_last=3        # epochs
collar=0.25           # seconds on each side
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

model=$(basename "$config" .yaml)
systems="default.clustering $model.whole $model.linked"
[[ $adapt_config == none ]] || systems+=" ${model}_adapted.whole"
speech=data/train
[[ $teacher == false ]] || speech=data/labelled

if stage 1 prepare; then
  prepare_librispeech
  [[ -z $noise ]] || prepare noise "$noise" noise
  once python "$egs/common/split_speakers.py" data/unseen data/dev_readers data/eval_readers --every 2
fi

if stage 2 simulate; then # training simulates as it goes
  options=(--config "$recipe/conf/simulate.yaml" count="$count" ${noise:+simulation.noise.data=data/noise})
  [[ $teacher == false ]] || once label data/train data/labelled
  simulate dev "${options[@]}" speech=data/dev_readers seed=1001
  simulate test "${options[@]}" speech=data/eval_readers seed=1002
fi

if stage 3 train; then
  train eend "$model" "$config" data.speech="$speech" data.valid=data/dev ${noise:+simulation.noise.data=data/noise}
fi

if stage 4 average; then
  average "$model"
fi

if [[ $adapt_config != none ]] && stage 5 adapt; then
  adapt "${model}_adapted" "exp/$model.safetensors" data.recordings=data/dev
fi

evaluate dev test "$systems" --speakers 2

if stage 9 tabulate; then
  tabulate test
fi
