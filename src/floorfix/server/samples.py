"""Photos that the page offers to someone who is not in the building."""

from dataclasses import replace
from pathlib import Path

from floorfix.core.capture import Capture
from floorfix.server.clean import clean_photo
from floorfix.survey.read import read_queries

SHOWN = 12


def read_samples(folder: Path) -> list[Capture]:
    """Return a few queries, with their photos' content."""
    queries = [query for query in read_queries(folder) if query.photos and not query.problem]
    chosen = [queries[turn * len(queries) // SHOWN] for turn in range(SHOWN)] if queries[SHOWN:] else queries
    return [replace(query, photos=tuple(map(clean_photo, query.photos))) for query in chosen]
