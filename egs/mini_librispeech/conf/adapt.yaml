data:
  seconds: 16
optimizer: {rate: 0.00005}
schedule: {name: cosine, warmup: 10}
epochs: 3
steps: 30
