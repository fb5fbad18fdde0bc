"""Speaker encoders, and the comparison of the voices that they describe."""
