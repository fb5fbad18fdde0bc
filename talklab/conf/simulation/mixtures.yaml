# The mixtures of the first EEND papers: exponential pauses, a room half the time, and noise at 5 to 20 dB.
turns:
  kind: mixture
voices:
  level_db: 0
rooms:
  chance: 0.5
noise:
  snr: [5, 20]
