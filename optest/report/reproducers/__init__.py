"""Scripts that show a failure without optest."""
