"""Accuracy, speed and memory, measured beside a peer."""
