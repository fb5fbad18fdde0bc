# Two loud sources of noise.
defaults:
  - common
  - _self_
seed: 2005
simulation:
  rooms: {microphones: 4, rt60: [0.2, 0.5], noise_sources: 2}
  noise: {chance: 1, snr: [5, 15], hiss: 35}
