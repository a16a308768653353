"""The solver, and the compilation that all kernels share."""
