"""The HTTP API. It goes through the same gates and functions as the pages."""
