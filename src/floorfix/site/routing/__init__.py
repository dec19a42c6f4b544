"""The way between two places, across floors and around walls."""
