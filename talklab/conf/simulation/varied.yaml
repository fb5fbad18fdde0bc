# As many kinds of talk and of recording as possible, for a model that must work on real ones.
speakers: [1, 2, 2, 2, 3, 3]
turns:
  turn: [1, 8]
  pause: [0.2, 2.5]
  overlap: [0.3, 1.5]
  overlap_chance: [0, 0.4]
  interjection_chance: [0, 0.25]
voices:
  repeat: true
  speeds: [0.85, 0.9, 0.95, 1, 1, 1.05, 1.1, 1.15]
  level_db: 4
  colour_db: 4
  liveliness: [0, 1]
  margin: 0.6
rooms:
  chance: 0.35
  count: 60
  distance: [0.3, 2.5]
noise:
  chance: 0.25
  snr: [8, 35]
  hiss: [15, 70]
  events: 6
line:
  chance: 0.45
  codecs: [band, band, band, mulaw, mulaw, mulaw, alaw, g726]
