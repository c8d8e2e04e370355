"""`optest run --huge`: tensors past 2**31 elements, judged without a copy of the whole."""
