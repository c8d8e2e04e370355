"""From a Spec to cases and their arrays."""
