"""Local EEND models: who is active in each frame of one window."""
