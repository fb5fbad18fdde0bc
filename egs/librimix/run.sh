#!/usr/bin/env bash
# Two readers at once on one microphone: a separator, target-speaker adapters with and without the auxiliary loss, and
# what each gains. Stages: 1 prepare, 2 simulate, 3 separator, 4 adapters, 5 acoustic model, 7 decode, 9 tabulate.
# Each option is --NAME VALUE. Lists are parted by colons.
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")"

corpus=               # the folder with train-clean-5 and dev-clean-2
train_corpus=         # in its place: folders of training readers, with or without text
test_corpus=          # and of other readers, with text
hold_out=0            # how many of the training readers, the highest numbers, to move to those others
noise=                # optional: MUSAN, or any folder of noises
model=openai/whisper-base # the Whisper to adapt: a size, a hub name or a folder
separator=            # one to use, such as harmonic, the shipped one; by default one is trained
separator_config=conf/separator.yaml # its training
config=conf/adapters.yaml # that of the adapters
auxiliary=off:on      # the adapters to train; off sees twice the mixtures, which makes the work equal
batch=2               # their mixtures in a step, for each GPU
acoustic_config=      # such as conf/acoustic.yaml, to train the CNN-TDNN-RBiLSTM model too
levels=-5:0:5         # the target's level against the other talker, in dB
overlaps=50:100       # the percentage of the shorter utterance that is overlapped
count=12              # test mixtures for each level and overlap
targets=4             # the readers who take turns as the target
average_last=1        # epochs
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

for kind in ${auxiliary//:/ }; do
  [[ $kind == on || $kind == off ]] || fail "--auxiliary takes on and off, not $kind" 2
done
for name in model separator; do
  resolve "${!name}"
  [[ ! -e ${paths[0]:-} ]] || declare "$name=${paths[0]}"
done
devices=$((ngpu ? ngpu : 1))
data=(data.speech=data/train data.valid=data/unseen ${noise:+simulation.noise.data=data/noise})

if stage 1 prepare; then
  prepare_librispeech
  [[ -z $noise ]] || prepare noise "$noise" noise
fi

if stage 2 simulate; then
  once python "$recipe/local/mix.py" data/test_readers data/mixed "$levels" "$overlaps" "$count" "$targets"
fi

if [[ -z $separator ]]; then
  separator=exp/separator.safetensors
  if stage 3 "train the separator"; then
    train separator separator "$separator_config" "${data[@]}" batch=$((12 * devices))
    average separator
  fi
fi

if stage 4 "train the adapters"; then
  for kind in ${auxiliary//:/ }; do
    [[ $kind == on ]] && share=(batch=$((batch * devices))) || share=(auxiliary=0 batch=$((2 * batch * devices)))
    train tsasr "auxiliary_$kind" "$config" "${data[@]}" model="$model" separator="$separator" "${share[@]}"
    average "auxiliary_$kind"
  done
fi

if [[ -n $acoustic_config ]] && stage 5 "train the acoustic model"; then
  train acoustic acoustic "$acoustic_config" "${data[@]}"
  average acoustic
fi

if stage 7 decode; then
  for system in plain separator $(printf 'auxiliary_%s ' ${auxiliary//:/ }) ${acoustic_config:+acoustic}; do
    case $system in
      plain) options=(--asr-model "$model" --overlap ignore) ;;
      separator) options=(--asr-model "$model" --overlap separate) ;;
      *) options=(--asr-model "exp/$system.safetensors") ;;
    esac
    for anchor in "$work"/data/mixed/anchors/*.flac; do
      decode talkover transcribe "data/mixed/audio/$(basename "$anchor" .flac)" --target "$anchor" "${options[@]}" \
        --separator-model "$separator" --language en --device "$device" --threads "$nj" --formats json \
        -o "exp/decoded/$system"
    done
  done
fi

if stage 9 tabulate; then
  (cd "$work" && python "$recipe/local/tabulate.py")
fi
