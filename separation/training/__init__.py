"""The task that trains the single-channel separator."""
