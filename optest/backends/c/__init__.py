"""C and CUDA functions of raw pointers."""
