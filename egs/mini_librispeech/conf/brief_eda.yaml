defaults:
  - brief_sa
  - _self_
model: {head: attractors, speakers: 4}
