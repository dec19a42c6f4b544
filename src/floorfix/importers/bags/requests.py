"""What is asked for each bag: its files, its floor and where it starts."""

import re
from collections.abc import Callable, Mapping, Sequence
from math import isfinite, nan, radians
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor
from floorfix.formats.bags.bag import Bag
from floorfix.survey.setting import floor_number

Value = TypeVar("Value")

# `floor-1` is floor 1, and `floor_-1` is below the ground. The 1 of `2nd_floor_1` counts takes.
FLOOR_NAME = re.compile(r"(?:^|[-_ .])(?:floor|level|storey)[-_ ]?(-?\d{1,3})(?!\d|[-.]\d)", re.IGNORECASE)
ORDINAL = re.compile(
    r"(\d(st|nd|rd|th)|first|second|third|ground|top)[-_ .]?(floor|level|storey)", re.IGNORECASE
)
PART = re.compile(r"(.+)_(\d+)")
SEAM = 1.0  # seconds between the parts of a bag that the recorder split


class Request(NamedTuple):
    paths: list[Path]
    floor: int | None
    start: Floats | None  # (3,) metres and radians
    elevation: float

    @property
    def name(self) -> str:
        path = self.paths[0].resolve()
        return path.name if path.is_dir() else path.parent.name if path.suffix == ".yaml" else path.stem


def read_requests(
    sources: Sequence[Path], options: Mapping[str, str], floors: Mapping[int, Floor]
) -> list[Request]:
    bags = _recordings(sources)

    def each(option: str, separator: str, parse: Callable[[str], Value]) -> list[Value | None]:
        texts = [text.strip() for text in options[option].split(separator)] if option in options else []
        if option == "floor" and len(texts) == 1:
            texts *= len(bags)
        if texts and len(texts) != len(bags):
            raise FloorfixError(
                f"{option}={options[option]}: give a value for each of the {len(bags)} bags, "
                f"joined by {separator!r}"
            )
        try:
            return [None if text == "auto" else parse(text) for text in texts or ["auto"] * len(bags)]
        except FloorfixError as error:
            raise FloorfixError(f"{option}={options[option]}: {error}") from error

    numbers = each("floor", ",", lambda text: floor_number(text, floors))
    elevations = [nan if value is None else value for value in each("elevation", ",", _number)]
    requests = list(map(Request, bags, numbers, each("start", "/", _pose), elevations))
    for index, request in enumerate(requests):
        named = FLOOR_NAME.search(request.name)
        if request.floor is None and named and not ORDINAL.search(request.name):
            requests[index] = request._replace(floor=int(named[1]))
    return requests


def _number(text: str) -> float:
    try:
        if isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise FloorfixError(f"{text!r} is not a number")


def _pose(text: str) -> Floats:
    if len(parts := text.split(",")) != 3:
        raise FloorfixError("expected X,Y,DEGREES, such as 12.5,3,90")
    x, y, heading = map(_number, parts)
    return np.array([x, y, radians(heading)])


def _recordings(sources: Sequence[Path]) -> list[list[Path]]:
    """Keep together the files that are one recording: they are numbered, and each starts as the last ends."""
    bags: list[list[Path]] = []
    following: dict[tuple[Path, str, int], tuple[list[Path], float]] = {}
    numbered = {source: PART.fullmatch(source.stem) for source in sources if source.is_file()}
    parts = {source: (match[1], int(match[2])) for source, match in numbered.items() if match}
    for source in sorted(parts, key=parts.__getitem__) if len(parts) > 1 else ():
        name, index = parts[source]
        with Bag([source]) as bag:
            before, end = following.get((source.parent, name, index), ([], nan))
            files = before if abs(bag.start - end) < SEAM and name.lower() not in ("floor", "level") else []
            bags += [] if files else [files]
            files.append(source)
            following[source.parent, name, index + 1] = files, bag.end
    bags += [[source] for source in dict.fromkeys(sources) if not any(source in files for files in bags)]
    return sorted(bags, key=lambda files: list(sources).index(files[0]))
