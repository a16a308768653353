"""Sizes past which input is refused. Each lies well above real use; docs/data.md lists them."""

MEGABYTE = 1024**2
GIGABYTE = 1024**3

ANNOTATION_FILE_BYTES = 64 * MEGABYTE
UPLOAD_BYTES = 8 * GIGABYTE
ZIP_MEMBERS = 20_000
ZIP_EXPANDED_BYTES = 32 * GIGABYTE
# Annotation files shrink about 15 times. Small archives are exempt: they cannot do harm.
ZIP_EXPANSION_RATIO = 200
ZIP_EXEMPT_BYTES = 64 * MEGABYTE
SESSION_SECONDS = 12 * 3600
TIERS_PER_FILE = 2000
MODEL_BYTES = GIGABYTE
