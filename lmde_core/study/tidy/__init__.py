"""Long tables of a dataset, for analysis in other programs."""
