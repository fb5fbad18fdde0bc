data:
  seconds: 16
optimizer: {rate: 0.0001}
schedule: {name: constant, warmup: 0}
batch: 8
epochs: 2
steps: 10
