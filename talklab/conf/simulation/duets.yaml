# For models that take overlapping voices apart: many voices, and some rooms and telephone lines.
voices:
  repeat: true
  speeds: [0.86, 0.9, 0.93, 0.96, 1, 1, 1.04, 1.08, 1.12, 1.16]
  level_db: 2.5
  colour_db: 3
  liveliness: [0, 0.4]
  margin: 0.2
rooms:
  chance: 0.45
  count: 60
  distance: [0.3, 2.5]
noise:
  chance: 0.15
  snr: [15, 35]
  hiss: [20, 80]
line:
  chance: 0.12
  codecs: [band]
