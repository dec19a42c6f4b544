"""Matched corners to metric poses: the survey's at build time, and a query's."""
