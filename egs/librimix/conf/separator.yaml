# The shipped separator: 60 hours of mixtures, an hour and a half of one core.
epochs: 30
steps: 150
