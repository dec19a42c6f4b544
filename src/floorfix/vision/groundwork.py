"""The slow part of learning a survey, kept in the cache for the next build.

It rests on the survey's first captures alone, whose number grows in steps. So most additions leave it as it
is, and a rebuild gives the same site as a build from nothing.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture
from floorfix.core.files import cache_folder, replacing
from floorfix.core.survey import Camera
from floorfix.vision.geometry.pairs import Pairs
from floorfix.vision.retrieval.vocabulary import Vocabulary

SMALL = 512  # photos: a smaller survey has none to spare, and is quick to learn
STEP_BITS = 4  # the number of photos is rounded down to so many binary digits, which leaves out under 1/9


class Groundwork(NamedTuple):
    vocabulary: Vocabulary
    pairs: Pairs
    trials: list[Trial]


def first_captures(captures: Sequence[Capture]) -> Sequence[Capture]:
    photos = np.cumsum([len(capture.photos) for capture in captures])
    step = 1 if photos[-1] < SMALL else 2 ** (int(photos[-1]).bit_length() - STEP_BITS)
    return captures[: photos.searchsorted(photos[-1] // step * step) + 1]


class Shelf:
    """One file for each survey, which is known by its first photo. New groundwork replaces the old."""

    def __init__(
        self, captures: Sequence[Capture], files: Sequence[Path], cameras: Mapping[str, Camera]
    ) -> None:
        """`files` are the cached features of these captures' photos, and are named by their content."""
        self._captures, self._path = captures, cache_folder() / "surveys" / f"{files[0].name}.npz"
        rows = [(c.id, c.floor, c.x, c.y, c.z, c.heading, c.walk, c.device, len(c.photos)) for c in captures]
        digest = hashlib.sha256(repr((rows, [file.parts[-3:] for file in files], cameras)).encode())
        for source in sorted(Path(__file__).parents[1].rglob("*.py")):  # other code would learn otherwise
            digest.update(source.read_bytes())
        self._key = digest.hexdigest()

    def read(self) -> Groundwork | None:
        try:
            with self._path.open("rb") as file, np.load(file) as kept:
                if kept["key"] != self._key:
                    return None
                return Groundwork(
                    Vocabulary(*(kept[name] for name in Vocabulary.__dataclass_fields__)),
                    Pairs(*(kept[name] for name in Pairs._fields)),
                    [
                        Trial(self._captures[row], _belief(each))
                        for row, each in json.loads(kept["trials"].item())
                    ],
                )
        except (OSError, EOFError, ValueError, BadZipFile):
            return None

    def write(self, work: Groundwork) -> None:
        row = {capture: number for number, capture in enumerate(self._captures)}
        trials = [(row[truth], asdict(belief)) for truth, belief in work.trials]
        text = json.dumps(trials, default=lambda array: {"values": array.tolist(), "dtype": array.dtype.str})
        arrays: dict[str, Any] = vars(work.vocabulary) | work.pairs._asdict()
        with replacing(self._path, durable=False) as scratch:
            np.savez(scratch, key=self._key, trials=text.encode(), **arrays)


def _belief(fields: dict[str, Any]) -> Belief:
    for name, each in fields.items():
        if isinstance(each, dict):
            fields[name] = np.array(each["values"], each["dtype"])
    return replace(Belief(**fields), matches=tuple(fields["matches"]))
