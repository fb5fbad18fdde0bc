defaults:
  - common
  - override /model: blstm
  - _self_
model: {front: conv, bands: 64, highest: 7600, width: 96, layers: 4, dropout: 0}
schedule: {warmup: 40}
epochs: 10
steps: 40
