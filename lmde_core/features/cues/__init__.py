"""What the speaker does, a module a modality."""
