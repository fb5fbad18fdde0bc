# Eight microphones in a large, live room.
defaults:
  - common
  - _self_
seed: 2002
simulation:
  rooms: {microphones: 8, radius: 0.1, rt60: [0.5, 0.7]}
