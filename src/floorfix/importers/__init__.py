"""Other programs' files, turned into a survey."""
