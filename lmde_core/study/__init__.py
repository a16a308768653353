"""Experiments: their settings, steps, results and model files."""
