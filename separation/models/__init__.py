"""Networks that take two voices apart in one channel."""
