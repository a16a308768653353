"""Cached steps and their order. It knows nothing of backchannels."""
