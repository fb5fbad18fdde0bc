# The CNN-TDNN-RBiLSTM model, from scratch. It needs hundreds of hours of speech to be of use.
epochs: 20
steps: 500
