"""Accounts, and the projects that own all data."""
