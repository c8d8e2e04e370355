"""PyTorch, and whatever takes its tensors."""
