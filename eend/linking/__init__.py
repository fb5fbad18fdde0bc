"""One label per person: pieces of speech grouped across the whole recording."""
