data:
  seconds: 50
optimizer: {rate: 0.00001, weight_decay: 0}
schedule: {name: constant, warmup: 0}
batch: 32
epochs: 100
steps: 20
