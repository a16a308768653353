"""Figures and tables, the same on pages and in exported reports."""
