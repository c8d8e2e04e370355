"""Proving that a spec can fail, with kernels derived from its reference. It loads no framework."""
