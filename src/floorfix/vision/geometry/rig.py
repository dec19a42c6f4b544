"""What a survey says about its cameras, and the matches between them, as the solvers need it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import Capture
from floorfix.core.survey import Camera, camera_of
from floorfix.vision.geometry.lenses import Lens
from floorfix.vision.geometry.projection import Sightings, rays, rotations
from floorfix.vision.retrieval.gallery import Gallery

CHUNK = 256  # pairs that are solved together: so many stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Rig:
    """One entry for each photo. Angles are radians, and NaN where the survey gives none."""

    position: Floats  # (photos, 3)
    heading: Floats
    pitch: Floats
    turn: Floats  # from this photo to the next of its capture; 0 for the last
    lens: Ints  # into `lenses`
    lenses: list[Lens]

    @classmethod
    def of(cls, captures: Sequence[Capture], gallery: Gallery, cameras: Mapping[str, Camera]) -> Self:
        given = [camera_of(capture.device, cameras) for capture in captures]
        heading, z, pitch, count = np.array(
            [
                (capture.heading, capture.z, camera.pitch if camera else np.nan, len(capture.photos))
                for capture, camera in zip(captures, given)
            ]
        )[gallery.capture].T
        order, turn = np.arange(len(gallery)) - gallery.first[gallery.capture], -2 * np.pi / count
        kinds: dict[tuple[str, float, Lens], int] = {}
        lens = [
            kinds.setdefault(
                (captures[row].device, round(abs(np.log(frame["aspect"])), 1), Lens.of(frame, given[row])),
                len(kinds),
            )
            for row, frame in zip(gallery.capture, np.array(gallery.views["frame"]))
        ]
        return cls(
            np.c_[gallery.xy, np.zeros(len(z)) if np.isnan(z).any() else z],
            np.radians(heading) + order * turn,
            np.radians(pitch),
            turn * (order < count - 1),
            np.array(lens),
            [kind[-1] for kind in kinds],
        )


@dataclass(frozen=True, eq=False)
class Ties:
    """Pairs of photos, and the points that each shows of what they share."""

    first: Ints  # (pairs,)
    second: Ints
    here: np.ndarray  # (pairs, points) in the first
    there: np.ndarray  # and in the second
    weight: Floats

    def chunks(self) -> Iterator[slice]:
        return (slice(start, start + CHUNK) for start in range(0, len(self.first), CHUNK))

    def sightings(
        self, part: slice, angles: Floats, focal: Floats, nearness: float, doubt: float
    ) -> Sightings:
        """`angles` and `focal` are those of these pairs' first cameras."""
        ray = rays(self.here[part], focal, rotations(angles))
        expected = np.full(ray.shape[:2], nearness, np.float32)
        return Sightings(ray, expected, expected * doubt, self.there[part], self.weight[part])
