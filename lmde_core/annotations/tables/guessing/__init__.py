"""What the columns and units of a table are, where nobody has said."""
