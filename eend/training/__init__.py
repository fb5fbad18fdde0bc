"""The task that trains EEND models."""
