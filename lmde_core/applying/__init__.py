"""A model file, applied to a whole corpus, and the files that come of it."""
