# The shipped adapters for whisper-small, with --model small.
rank: 16
data: {utterances: 30, valid_mixtures: 6, seconds: 7.5}
epochs: 2
steps: 40
