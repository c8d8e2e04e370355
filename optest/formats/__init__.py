"""Number formats, and tensors of them in memory."""
