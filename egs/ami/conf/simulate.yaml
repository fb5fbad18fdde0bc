seed: 1001
simulation:
  speakers: [3, 4]
  seconds: 60
  rooms: {chance: 0.7, count: 20}
