"""What is derived from a survey: build it, store it, and turn queries into fixes."""
