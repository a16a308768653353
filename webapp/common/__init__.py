"""What every app builds on: forms, middleware, stored files and downloads."""
