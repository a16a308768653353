"""Cues from past input alone. Each starts and ends at the moment when that becomes known."""
