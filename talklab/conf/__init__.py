"""Presets for Hydra."""
