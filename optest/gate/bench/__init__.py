"""Timing kernels, and the rules that their times must keep."""
