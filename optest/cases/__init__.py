"""From an op to its cases and their arrays."""
