#!/usr/bin/env bash
# EEND on CALLHOME: trained on simulations from Switchboard and SRE, adapted on one half, and scored on the other.
# Stages: 1 prepare, 2 simulate, 3 train, 4 average, 5 adapt, 6 tune, 7 infer, 8 score, 9 tabulate.
# Each option is --NAME VALUE. Several folders are parted by colons; docs/corpora.md says what each must hold.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

callhome=             # NIST SRE 2000 and its key
switchboard=          # Switchboard-2 and Cellular
sre=                  # NIST SRE 2004 to 2008 and their speaker list
noise=                # optional: MUSAN, or any folder of noises
demo=                 # with no value: synthesize stand-ins for these, and train tiny models in demo/
demo_size=demo        # or small
conf=                 # the folder of configs: conf, or conf/demo
average_last=10       # epochs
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
[[ -z $demo ]] || work=${work:-$PWD/demo}
. ../common/stages.sh

conf=${conf:-$recipe/conf${demo:+/demo}}
adapt_config=$conf/adapt.yaml
held_out_every=50
if [[ -n $demo ]]; then
  callhome=$work/corpora/callhome switchboard=$work/corpora/switchboard sre=$work/corpora/sre noise=$work/corpora/noise
  average_last=2 held_out_every=4
fi
simulation=(simulation.turns.rttm=data/callhome/callhome1/rttm ${noise:+simulation.noise.data=data/noise})

if stage 1 prepare; then
  [[ -z $demo ]] || once python "$recipe/local/make_demo_corpus.py" corpora --size "$demo_size"
  prepare callhome "$callhome" callhome
  prepare switchboard "$switchboard" switchboard
  prepare sre "$sre" sre
  [[ -z $noise ]] || prepare noise "$noise" noise
  once talkover prepare combine data/switchboard data/sre -o data/sides
  once python "$egs/common/split_speakers.py" data/sides data/train data/held_out --every "$held_out_every"
fi

if stage 2 simulate; then # for validation only; training simulates as it goes
  resolve "$conf/simulate.yaml"
  simulate valid_spk2 --config "${paths[0]}" speech=data/held_out "${simulation[@]}" simulation.speakers=2
  simulate valid_all --config "${paths[0]}" speech=data/held_out "${simulation[@]}" 'simulation.speakers=[2,3,4]'
fi

if stage 3 train; then
  train eend sa "$conf/sa.yaml" data.speech=data/train data.valid=data/valid_spk2 "${simulation[@]}"
  train eend eda "$conf/eda.yaml" data.speech=data/train data.valid=data/valid_all "${simulation[@]}"
fi

if stage 4 average; then
  average sa
  average eda
fi

if stage 5 adapt; then
  adapt sa_adapted exp/sa.safetensors data.recordings=data/callhome/callhome1_spk2
  adapt eda_adapted exp/eda.safetensors data.recordings=data/callhome/callhome1
fi

evaluate callhome/callhome{1,2}_spk2 "default.clustering sa_adapted.whole sa_adapted.linked" --speakers 2
evaluate callhome/callhome{1,2} "default.clustering eda_adapted.whole eda_adapted.linked"

if stage 9 tabulate; then
  tabulate callhome/callhome2_spk2 callhome/callhome2
  [[ -z $demo ]] || printf "\nThese calls are synthetic stand-ins, so the figures say nothing of CALLHOME.\n" |
    tee -a "$work/exp/results.md"
fi
