"""The parts from which EEND models are built."""
