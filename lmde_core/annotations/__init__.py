"""One file to tiers."""
