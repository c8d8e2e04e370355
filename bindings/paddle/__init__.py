"""Adapters for Paddle, by family."""
