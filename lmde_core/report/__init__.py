"""Results as figures, tables and HTML. It only renders."""
