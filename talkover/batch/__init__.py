"""Many recordings at once: finding them, knowing what is done, and doing the rest."""
