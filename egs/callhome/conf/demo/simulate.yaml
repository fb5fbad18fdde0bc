count: 12
seed: 1001
simulation:
  seconds: 20
  line: {chance: 1, codecs: band}
