"""A simulated corpus with the shape of the one in the LMDE paper."""
