model: {width: 64, layers: 2, inner: 128, bands: 40, dropout: 0, clustering: 1}
data:
  seconds: 16
simulation:
  speakers: 2
  voices: {repeat: true, speeds: [0.9, 1, 1.1]}
  line: {chance: 1, codecs: band}
optimizer: {name: muon, rate: 0.004}
schedule: {name: cosine, warmup: 20}
batch: 12
epochs: 4
steps: 60
