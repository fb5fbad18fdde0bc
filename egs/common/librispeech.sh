# prepare_librispeech: data/train, and data/unseen with other readers, from a recipe's options.
prepare_librispeech() {
  prepare librispeech "${train_corpus:-${corpus:+$corpus/train-clean-5}}" readers
  prepare librispeech "${test_corpus:-${corpus:+$corpus/dev-clean-2}}" test_readers
  if ((hold_out)); then
    once python "$egs/common/split_speakers.py" data/readers data/train data/held_out --last "$hold_out"
    once talkover prepare combine data/test_readers data/held_out -o data/unseen
  else
    once talkover prepare combine data/readers -o data/train
    once talkover prepare combine data/test_readers -o data/unseen
  fi
}
