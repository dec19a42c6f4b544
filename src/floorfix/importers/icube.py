"""The ICUBE and WCP data sets, as released with Graph Location Networks (Chiou et al. 2020)."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError, Problems
from floorfix.core.progress import log
from floorfix.core.survey import Link, Survey
from floorfix.formats.text import read_text
from floorfix.survey.write import append

OPTIONS = {"part": "train (the default) or seen, for a survey; test or unseen, for its queries"}

PARTS = ("train", "test", "seen", "unseen")
VIEWS = 4
STEP = 1.01  # metres: neighbouring locations are one apart
PHOTO = re.compile(r"(\d+)_(\d+)\.jpe?g", re.IGNORECASE)

Ring = tuple[Path, ...]


def recognises(path: Path) -> bool:
    return (path / "loc_vec.npy").is_file()


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    if len(sources) > 1:
        raise FloorfixError(f"{sources[0]} and {sources[1]} are different buildings: import each on its own")
    if (part := options.get("part", "train")) not in PARTS:
        raise FloorfixError(f"part={part}: choose from {', '.join(PARTS)}")
    append(output, read_part(sources[0], part))


def read_part(folder: Path, part: str) -> Survey:
    xy = _matrix(folder / "loc_vec.npy", columns=2)
    listing = min(folder.glob("[!.]*_path.txt"), default=None)
    if listing is None:
        raise FloorfixError(f"{folder} has no list of roads, such as icube_path.txt")
    roads = _roads(listing, len(xy))
    # Seen and unseen locations alternate along each road. The paper's counts, 102 seen in ICUBE and 204 in
    # WCP, show that ICUBE's roads start with an unseen one and WCP's with a seen one.
    first = int(listing.name.startswith("icube"))
    taken = {"seen": slice(first, None, 2), "unseen": slice(1 - first, None, 2)}.get(part, slice(None))
    wanted = {location for road in roads for location in road[taken]}
    rings = _rings(_albums(folder, part), len(xy))
    rings = {location: rings[location] for location in rings.keys() & wanted}

    def captures(location: int) -> list[Capture]:
        x, y = xy[location].tolist()
        return [
            Capture(f"{part}-{location}-{number}", x=x, y=y, photos=ring)
            for number, ring in enumerate(rings.get(location, [()]), 1)
        ]

    if part in ("test", "unseen"):
        if not rings:
            raise FloorfixError(f"{folder} has no photos for the part {part!r}")
        return Survey([capture for location in sorted(rings) for capture in captures(location)])
    if not rings:
        log.warning("%s has no photos for the part %r, so only the places are imported", folder, part)
    links = [Link(f"{part}-{start}-1", f"{part}-{end}-1") for start, end in _edges(folder, roads, xy)]
    every = [capture for location in range(1, len(xy)) for capture in captures(location)]
    return Survey(every, links=links)


def _matrix(path: Path, columns: int) -> Floats:
    """Rows are locations, counted from 1."""
    try:
        with path.open("rb") as file:
            matrix = np.lib.format.read_array(file).astype(float)
    except (ValueError, TypeError, MemoryError) as error:
        raise FloorfixError(f"{path}: not a NumPy array of numbers ({error})") from error
    if matrix.shape[1:] != (columns,) or not np.isfinite(matrix).all():
        raise FloorfixError(f"{path}: expected {columns} finite numbers for each location")
    return matrix


def _albums(folder: Path, part: str) -> list[Path]:
    """Return the folders with a part's photos. Those like `test_zl` repeat some for the zero-shot split."""
    every = [folder, *sorted(path for path in folder.iterdir() if path.is_dir() and path.name[-2:] != "zl")]
    test = [path for path in every[1:] if path.name.lower() == "test"]
    return {"test": test, "train": [path for path in every if path not in test]}.get(part, every)


def _roads(path: Path, count: int) -> list[range]:
    roads = []
    for row, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        match = re.fullmatch(r"\s*\d+\s+(\d{1,9})\s+(\d{1,9})\s*", line)
        if not match or not 0 < int(match[1]) <= int(match[2]) < count:
            raise FloorfixError(
                f"{path}, row {row}: expected a road, then its first and last location, from 1 to {count - 1}"
            )
        roads.append(range(int(match[1]), int(match[2]) + 1))
    if missing := set(range(1, count)).difference(*roads):
        raise FloorfixError(f"{path}: location {min(missing)} is on no road")
    return roads


def _rings(folders: list[Path], count: int) -> dict[int, list[Ring]]:
    """In each folder, a location's photos make sets of four, in the order of their numbers."""
    rings, problems = defaultdict[int, list[Ring]](list), []
    for folder in folders:
        photos = defaultdict(list)
        for path in folder.glob("*"):
            if match := PHOTO.fullmatch(path.name):
                photos[int(match[1])].append((int(match[2]), path))
        for location, numbered in sorted(photos.items()):
            if not 0 < location < count:
                problems.append(f"{numbered[0][1]}: loc_vec.npy has no location {location}")
            elif len(numbered) % VIEWS:
                problems.append(f"{folder}: location {location} has {len(numbered)} photos, not sets of four")
            paths = [path for _, path in sorted(numbered)]
            rings[location] += [tuple(paths[at : at + VIEWS]) for at in range(0, len(paths), VIEWS)]
    if problems:
        raise Problems(problems)
    return rings


def _edges(folder: Path, roads: list[range], xy: Floats) -> list[list[int]]:
    """WCP comes without an adjacency matrix: join each road's locations, and its ends to what they touch."""
    if (path := folder / "adjacency_matrix.npy").exists():
        joined = _matrix(path, len(xy)) != 0
        if len(joined) != len(xy):
            raise FloorfixError(f"{path}: expected {len(xy)} rows, as in loc_vec.npy")
    else:
        joined = np.zeros((len(xy), len(xy)), bool)
        for road in roads:
            joined[road[:-1], road[1:]] = True
            for end in road[0], road[-1]:
                joined[end] |= np.linalg.norm(xy - xy[end], axis=1) < STEP
    return (np.argwhere(np.triu(joined | joined.T, 1)[1:, 1:]) + 1).tolist()
