# EEND-EDA (Horiguchi and others, 2020): self-attention with attractors, for an unknown number of speakers.
defaults:
  - sa
  - _self_
head: attractors
layers: 4
speakers: 10
