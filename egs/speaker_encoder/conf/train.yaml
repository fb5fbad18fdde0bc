defaults:
  - speaker
  - _self_
simulation:
  voices: {speeds: [0.84, 0.92, 1, 1.08, 1.16], level_db: 0, colour_db: 3, margin: 0.1}
  rooms: {chance: 0.45}
  noise: {events: 2}
data:
  seconds: [0.7, 1.8]
batch: 48
optimizer: {rate: 0.0005, weight_decay: 0}
schedule: {name: cosine, warmup: 100}
epochs: 8
steps: 200
