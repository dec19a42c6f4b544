"""A table in any file that a spreadsheet saves."""

from pathlib import Path

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")


def is_table(path: Path) -> bool:
    return path.is_file() and path.name.lower().removesuffix(".gz").endswith(TEXT_SUFFIXES)
