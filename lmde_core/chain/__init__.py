"""Inference and optimisation on linear chains, written once for every model."""
