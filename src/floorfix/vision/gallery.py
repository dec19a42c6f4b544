"""The survey's photos as a site keeps them, and the search among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import Capture, positions
from floorfix.core.parallel import in_threads
from floorfix.vision.encoder import PATCHES
from floorfix.vision.features import FRAME, load_features
from floorfix.vision.grid import points
from floorfix.vision.vocabulary import DIMENSIONS, SKETCH, Vocabulary


@dataclass(frozen=True, eq=False)
class Gallery:
    ids: list[str]  # of the captures
    # One entry for each photo, in the order of the captures:
    capture: Ints
    floor: Ints
    xy: Floats
    frames: np.ndarray
    descriptors: Ints  # (photos, PATCHES, DIMENSIONS)
    sketches: Ints  # (photos, SKETCH)

    @classmethod
    def of(cls, captures: Sequence[Capture], files: Sequence[Path], vocabulary: Vocabulary) -> Self:
        """Describe the captures' photos, whose features are in `files`."""
        frames = np.empty(len(files), FRAME)
        descriptors = np.empty((len(files), PATCHES, DIMENSIONS), np.int8)
        sketches = np.empty((len(files), SKETCH), np.uint64)

        def describe(photo: int) -> None:
            features = load_features(files[photo])
            frames[photo] = features["frame"]
            descriptors[photo], sketches[photo] = vocabulary.describe(features)

        list(in_threads(describe, range(len(files))))
        capture = np.repeat(np.arange(len(captures)), [len(capture.photos) for capture in captures])
        floor, xy = positions(captures)
        return cls(
            [each.id for each in captures],
            capture,
            floor[capture],
            xy[capture],
            frames,
            descriptors,
            sketches,
        )

    def points(self, photos: Ints, places: np.ndarray) -> np.ndarray:
        """Turn (photos, n) places in these photos' grids into the points of ideal pinhole cameras."""
        return points(self.frames[photos][:, None], places).astype(np.complex64)

    def __len__(self) -> int:
        return len(self.capture)

    @cached_property
    def first(self) -> Ints:
        """Each capture's first photo."""
        return self.capture.searchsorted(np.arange(len(self.ids)))
