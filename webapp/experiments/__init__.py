"""Experiments: their form, progress and results."""
