"""Calling a kernel in its framework. Nothing here judges."""
