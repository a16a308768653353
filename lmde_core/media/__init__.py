"""Audio and video: decoding, beeps and acoustics."""
