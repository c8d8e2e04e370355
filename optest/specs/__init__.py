"""From YAML to Spec."""
