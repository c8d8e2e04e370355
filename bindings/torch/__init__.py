"""Adapters for torch, by family."""
