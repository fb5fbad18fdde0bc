#!/usr/bin/env bash
# Guided source separation on CHiME-6 or CHiME-5: what each step gains, with the reference's turns or with none.
# Stages: 1 prepare, 2 train, 3 recognize, 4 vote, 5 score, 9 tabulate.
# Each option is --NAME VALUE. Lists are parted by colons; docs/corpora.md says what the folders must hold.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

corpus=               # the audio and the transcriptions
sets=dev:eval         # the parts to score
turns=reference:blind # the challenge's two tracks
first=openai/whisper-base # the recognizer
second=facebook/wav2vec2-base-960h # another, for the vote
librispeech=          # parts of LibriSpeech: train the CNN-TDNN-RBiLSTM model on them, as a third recognizer
third=                # or a checkpoint of it that you have
noise=                # optional, for that training: MUSAN, or any folder of noises
config=conf/acoustic.yaml # the training
overrides=            # Hydra overrides for it, parted by blanks
average_last=3        # epochs
nbest=1               # readings that each searches for
weights=1,1,1,0.5,0.5,0.5 # in the vote: of the first with three front ends, and of the second
third_weights=0.5,0.5,0.5 # and of the third
work=                 # the folder for data/, dump/ and exp/; by default this one
stage=1               # the first stage to run
stop_stage=9          # the last
nj=2                  # threads, and processes in training
ngpu=0                # 1 to use a GPU
. ../common/options.sh
. ./cmd.sh
. ./path.sh
. ../common/stages.sh
. ../common/ablation.sh

for kind in ${turns//:/ }; do
  [[ $kind == reference || $kind == blind ]] || fail "--turns takes reference and blind, not $kind" 2
done

if stage 1 prepare; then
  prepare chime6 "$corpus" chime
fi

if [[ -n $librispeech ]]; then
  third=$work/exp/acoustic.safetensors
  if stage 2 "train the acoustic model"; then
    prepare librispeech "$librispeech" readers
    [[ -z $noise ]] || prepare noise "$noise" noise
    train acoustic acoustic "$config" data.speech=data/readers ${noise:+simulation.noise.data=data/noise}
    average acoustic
  fi
fi
[[ -z $third ]] || weights+=,$third_weights

for set in ${sets//:/ }; do
  for kind in ${turns//:/ }; do
    [[ $kind == blind ]] && rttm=blind || rttm=data/chime/$set/rttm
    ablate "chime/$set" "$kind" "$rttm" --from-first-turn
  done
done

if stage 9 tabulate; then
  tabulate_ablation
fi
