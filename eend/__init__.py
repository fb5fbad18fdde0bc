"""Who spoke when: local EEND models on sliding windows, linked across the recording."""
