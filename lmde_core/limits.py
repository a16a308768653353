"""Sizes past which input is refused. Each lies well above real use; docs/data.md lists them."""

MEGABYTE = 1024**2
GIGABYTE = 1024**3

ANNOTATION_FILE_BYTES = 64 * MEGABYTE
OPENFACE_BYTES = 4 * GIGABYTE  # two hours with every landmark come to 1 GB
WORKBOOK_EXPANDED_BYTES = 256 * MEGABYTE
AUDIO_CHANNELS = 16
UPLOAD_BYTES = 8 * GIGABYTE
UPLOAD_REQUEST_BYTES = UPLOAD_BYTES + MEGABYTE  # with the form around the files
REQUEST_BYTES = 5 * MEGABYTE // 2  # any other request's body
ZIP_MEMBERS = 20_000
ZIP_EXPANDED_BYTES = 32 * GIGABYTE
# Annotation files shrink about 15 times. Small archives are exempt: they cannot do harm.
ZIP_EXPANSION_RATIO = 200
ZIP_EXEMPT_BYTES = 64 * MEGABYTE
SESSION_SECONDS = 12 * 3600
TIERS_PER_FILE = 2000
TIERS_PER_TABLE = 100_000  # over all the sessions of one table
MODEL_BYTES = GIGABYTE

# Settings of any kind: an API request, a spec, a mapping or dataset.toml.
TEXT_CHARACTERS = 2000
LIST_ITEMS = TIERS_PER_FILE
NUMBER_SIZE = 10**18
NESTING_LEVELS = 12
SPEC_BYTES = 256 * 1024  # as JSON, with its mappings; the default has 4 KB
BATCH_BYTES = 32 * MEGABYTE  # all its runs' specs
