# One talker walks to and fro.
defaults:
  - common
  - _self_
seed: 2004
simulation:
  rooms: {microphones: 6, rt60: [0.2, 0.5], walk: 1.5}
