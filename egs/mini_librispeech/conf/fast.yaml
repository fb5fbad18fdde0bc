# The shipped `fast` model: a local model for the linking pipeline, under every condition that we can simulate.
defaults:
  - override /model: conformer
  - override /simulation: varied
  - _self_
model:
  speakers: 3
  head: powerset
  bands: 64
  highest: 7600
  subsampling: 8
  width: 128
  layers: 4
  inner: 256
  kernel: 9
  dropout: 0
  clustering: 1
data:
  seconds: 10
simulation:
  speakers: [1, 2, 2, 2, 3, 3, 3]
  turns: {overlap: [0.3, 2.5], overlap_chance: [0, 0.7], interjection_chance: [0, 0.4]}
  voices: {level_db: 5}
  rooms: {chance: 0.45, distance: [0.3, 3]}
  noise: {hiss: [5, 65]}
  line: {chance: 0.35}
optimizer: {name: muon, rate: 0.003, weight_decay: 0.05}
schedule: {name: cosine, warmup: 100}
batch: 24
epochs: 16
steps: 250
