"""An op from a torch reference and one example call. What the example does not say, the reference is asked."""
