# The shipped adapters for whisper-base.
data: {utterances: 30, valid_mixtures: 12}
epochs: 11
steps: 50
