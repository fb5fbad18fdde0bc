# All talkers within 40 degrees.
defaults:
  - common
  - _self_
seed: 2003
simulation:
  rooms: {microphones: 6, rt60: [0.2, 0.5], arc: 40}
