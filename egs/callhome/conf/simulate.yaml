count: 500
seed: 1001
simulation:
  seconds: 100
  noise: {snr: [5, 20]}
  line: {chance: 1, codecs: band}
