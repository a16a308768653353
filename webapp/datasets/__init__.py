"""Uploaded files and the mapping of their tiers."""
