"""Tables of intervals or frames, as people and programs save them."""
