#!/usr/bin/env bash
# A local EEND model for AMI: trained on simulated meetings, adapted on real ones, and scored with no collar.
# Stages: 1 prepare, 2 simulate, 3 train, 4 average, 5 adapt, 6 tune, 7 infer, 8 score, 9 tabulate.
# Each option is --NAME VALUE. Several folders are parted by colons; docs/corpora.md says what each must hold.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

ami=                  # the audio and the annotations
mic=sdm               # or mix
librispeech=          # any parts of it, to simulate from
noise=                # optional: MUSAN, or any folder of noises
init=                 # a model to adapt in place of stages 2 to 4, such as onnx-community/pyannote-segmentation-3.0
config=conf/train.yaml # the model and its training
adapt_config=conf/adapt.yaml # its adaptation
count=100             # simulated meetings for validation
average_last=10       # epochs
collar=0              # seconds on each side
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

simulation=(simulation.turns.rttm="data/ami/$mic/train/rttm" ${noise:+simulation.noise.data=data/noise})
resolve "$init"
[[ -z $init || ! -e ${paths[0]} ]] || init=${paths[0]}

if stage 1 prepare; then
  prepare ami "$ami" ami
  if [[ -z $init ]]; then
    prepare librispeech "$librispeech" readers
    [[ -z $noise ]] || prepare noise "$noise" noise
    once python "$egs/common/split_speakers.py" data/readers data/train data/held_out --last 8
  fi
fi

if [[ -z $init ]] && stage 2 simulate; then # for validation only; training simulates as it goes
  simulate valid --config "$recipe/conf/simulate.yaml" speech=data/held_out count="$count" "${simulation[@]}"
fi

if [[ -z $init ]] && stage 3 train; then
  train eend simulated "$config" data.speech=data/train data.valid=data/valid "${simulation[@]}"
fi

if [[ -z $init ]] && stage 4 average; then
  average simulated
fi

if stage 5 adapt; then
  adapt "adapted_$mic" "${init:-exp/simulated.safetensors}" \
    data.recordings="data/ami/$mic/train" data.valid="data/ami/$mic/dev"
fi

evaluate "ami/$mic/dev" "ami/$mic/test" "default.clustering adapted_$mic.linked"

if stage 9 tabulate; then
  tabulate "ami/$mic/test"
fi
