"""The tasks that train target-speaker recognizers."""
