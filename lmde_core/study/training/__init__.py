"""Extracted sessions as the data that models are trained and validated on."""
