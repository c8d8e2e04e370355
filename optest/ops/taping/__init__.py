"""Tracing a NumPy reference, through NumPy's protocols for arrays of other types."""
