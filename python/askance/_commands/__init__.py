"""The work of each command, as one call. `detect` and `evaluate` are public."""
