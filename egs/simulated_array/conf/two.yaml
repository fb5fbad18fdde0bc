# Two microphones.
defaults:
  - common
  - _self_
seed: 2001
simulation:
  rooms: {microphones: 2, rt60: [0.2, 0.5]}
