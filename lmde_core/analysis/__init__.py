"""Statistics that need no predictor: cue effects, descriptives and agreement."""
