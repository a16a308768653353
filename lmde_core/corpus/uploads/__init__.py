"""What becomes of a dataset when more files arrive: new versions, and settings that follow."""
