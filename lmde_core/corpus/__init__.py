"""Files to sessions: pairing, people, alignment, storage and checks."""
