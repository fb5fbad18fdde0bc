# A Conformer with a powerset head, as the local model of the linking pipeline. It wants a GPU.
defaults:
  - override /model: conformer
  - override /simulation: varied
  - _self_
model: {speakers: 4, head: powerset, highest: 7600, subsampling: 4, clustering: 1}
data:
  seconds: 10
simulation:
  speakers: [1, 2, 3, 3, 4, 4]
  rooms: {chance: 0.7, count: 2000}
  line: {chance: 0}
optimizer: {name: muon, rate: 0.001, weight_decay: 0.05}
schedule: {name: cosine, warmup: 1000}
batch: 64
epochs: 50
steps: 2000
