"""Tracing a torch reference: it runs as written, while each operation is redone and recorded in float64."""
