"""Adapters for JAX, by family."""
