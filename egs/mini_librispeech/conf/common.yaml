# Two-speaker conversations, and the training, for the configs that include this file.
data:
  seconds: 16
simulation:
  speakers: 2
  turns: {turn: [1.5, 5], overlap_chance: [0.2, 0.6], overlap: [0.5, 1.5], interjection_chance: [0.05, 0.25]}
  voices: {repeat: true, speeds: [0.85, 0.9, 0.95, 1, 1.05, 1.1, 1.15], colour_db: 2}
optimizer: {name: muon, rate: 0.003, weight_decay: 0.05}
schedule: {name: cosine, warmup: 100}
