"""A dataset's pages."""
