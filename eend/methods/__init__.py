"""Ways from a recording to its turns: linked windows, one EEND pass over the whole, or clustering alone."""
