simulation:
  voices: {speeds: [0.8, 0.85, 0.9, 0.95, 1, 1.05, 1.1, 1.15, 1.2, 1.25], level_db: 0, colour_db: 2.5, liveliness: [0, 0.5], margin: 0.1}
  rooms: {chance: 0.4}
  noise: {events: 2}
  line: {chance: 0.4}
batch: 32
optimizer: {rate: 0.0003, weight_decay: 0}
schedule: {name: cosine, warmup: 50}
epochs: 10
steps: 200
