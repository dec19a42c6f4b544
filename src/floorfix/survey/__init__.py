"""The survey folder: read, check, append."""
