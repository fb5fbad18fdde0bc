# Four readers who often talk over each other, for the configs that include this file.
sources: dry
simulation:
  speakers: 4
  seconds: 50
  turns: {turn: 2, overlap: 3, overlap_chance: 0.8, interjection_chance: 0}
  voices: {words: true}
  noise: {chance: 0, hiss: [15, 25]}
