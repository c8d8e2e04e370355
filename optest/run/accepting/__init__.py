"""The spec that accepts the limits and the accuracy that a run has seen."""
