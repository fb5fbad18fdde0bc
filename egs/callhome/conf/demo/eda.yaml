defaults:
  - sa
  - override /model: eda
  - _self_
simulation:
  speakers: [2, 2, 3, 4]
