"""What one talker said: recognizers and word times."""
