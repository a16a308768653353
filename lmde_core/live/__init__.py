"""A model file, run as input arrives."""
