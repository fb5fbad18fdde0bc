# EEND-EDA, for any number of speakers.
defaults:
  - sa
  - override /model: eda
  - _self_
simulation:
  speakers: [1, 2, 2, 3, 4, 5]
