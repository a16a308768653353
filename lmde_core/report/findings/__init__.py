"""What the analysis of a dataset found, as a page and as files."""
