"""The one training harness. A task gives it examples and losses; it does the rest."""
