"""Finds the listener in the speaker's inputs, and takes them out where that can be done."""
