"""A transcript as words in time, without its markup."""
