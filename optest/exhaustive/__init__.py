"""Every input of a unary op."""
