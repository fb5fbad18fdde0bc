# SA-EEND for two speakers, at the paper's size and for about as many steps. It wants a GPU.
data:
  seconds: 50
simulation:
  speakers: 2
  voices: {repeat: true}
  rooms: {chance: 0.5, count: 2000}
  noise: {snr: [5, 20]}
  line: {chance: 1, codecs: band}
optimizer: {rate: 0.0004, weight_decay: 0}
schedule: {name: noam, warmup: 25000}
batch: 64
epochs: 100
steps: 3000
