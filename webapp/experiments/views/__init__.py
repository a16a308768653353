"""Experiments' pages."""
