# A small SA-EEND, from scratch.
defaults:
  - common
  - _self_
model: {front: conv, bands: 64, highest: 7600, width: 128, layers: 4, inner: 384, dropout: 0, clustering: 1}
epochs: 10
steps: 150
