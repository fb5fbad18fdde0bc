simulation:
  speakers: 2
  seconds: 30
  turns: {turn: 3, overlap: 1.5, overlap_chance: 0.5, interjection_chance: 0.15}
  noise: {snr: [10, 30]}
