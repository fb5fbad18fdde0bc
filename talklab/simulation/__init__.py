"""Simulated conversations, made from recordings of single readers."""
