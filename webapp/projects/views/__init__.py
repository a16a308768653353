"""Pages and actions that need several apps."""
