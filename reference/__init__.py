"""The built-in ops in float64 NumPy and SciPy. Nothing here imports optest or a framework."""
