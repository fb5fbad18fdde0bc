"""Who said what, and when, even where people talk over each other."""
