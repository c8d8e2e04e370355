"""Adapters between the built-in specs and each framework, where one call is not enough."""
