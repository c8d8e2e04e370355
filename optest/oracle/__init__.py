"""Pure functions from arrays to verdicts."""
