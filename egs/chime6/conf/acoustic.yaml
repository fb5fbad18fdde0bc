# The CNN-TDNN-RBiLSTM model with its multichannel branch, on simulated arrays.
model: {multichannel: true}
simulation:
  rooms: {chance: 1, microphones: 4, radius: 0.1, count: 200}
  noise: {chance: 0.5, snr: [5, 30]}
  line: {chance: 0}
epochs: 40
steps: 1000
