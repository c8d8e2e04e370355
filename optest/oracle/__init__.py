"""The true value, its rounding noise, and the comparison."""
