"""The numba kernels of the lattice."""
