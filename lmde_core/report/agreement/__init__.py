"""Coder agreement: its page, its tidy files and its rows on a timeline."""
