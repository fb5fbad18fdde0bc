# The brief_ configs give three models of about one size the same few examples.
defaults:
  - sa
  - _self_
schedule: {warmup: 40}
epochs: 10
steps: 40
