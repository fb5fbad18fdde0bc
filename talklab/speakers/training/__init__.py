"""The task that fine-tunes the embedded speaker encoder."""
