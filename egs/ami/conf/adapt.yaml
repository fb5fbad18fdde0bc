data:
  seconds: 10
  valid_chunks: 500
optimizer: {rate: 0.0001}
schedule: {name: cosine, warmup: 200}
batch: 32
epochs: 20
steps: 500
