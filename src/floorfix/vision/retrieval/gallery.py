"""The survey's photos as a site keeps them, and the search among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.core.capture import Capture, positions
from floorfix.vision.retrieval.views import DIMENSIONS

SHORTLIST = 4096  # a larger gallery is first searched on a few words, for so many photos
FEW_WORDS = 8


@dataclass(frozen=True, eq=False)
class Gallery:
    ids: list[str]  # of the captures
    # One entry for each photo, in the order of the captures:
    views: np.ndarray
    capture: Ints
    floor: Ints
    xy: Floats
    # The views' sketches once more, laid out for a scan:
    signs: Ints  # (WORDS, 2, photos)
    words: Ints  # (WORDS, photos) 0 or 1
    norms: Floats  # (photos,) the root of the number of words

    @classmethod
    def of(cls, captures: Sequence[Capture], views: np.ndarray) -> Self:
        capture = np.repeat(np.arange(len(captures)), [len(capture.photos) for capture in captures])
        (floor, xy), ids = positions(captures), [each.id for each in captures]
        signs, words = views["signs"].transpose(1, 2, 0).copy(), views["words"].T.astype(np.int8, order="C")
        return cls(
            ids, views, capture, floor[capture], xy[capture], signs, words, words.sum(0, "f4").clip(1) ** 0.5
        )

    def __len__(self) -> int:
        return len(self.capture)

    @cached_property
    def first(self) -> Ints:
        """Each capture's first photo."""
        return self.capture.searchsorted(np.arange(len(self.ids)))

    @cached_property
    def storeyed(self) -> bool:
        return bool(np.ptp(self.floor))

    def near(self, xy: Floats, reach: float, allowed: Mask | None = None) -> Ints:
        """Return the photos within `reach` metres of a position, on any floor."""
        photos = np.flatnonzero(abs(self.xy[:, 0] - xy[0]) <= reach)
        photos = photos[np.hypot(*(self.xy[photos] - xy).T) <= reach]
        return photos if allowed is None else photos[allowed[photos]]

    def likeness(self, view: np.ndarray, photos: Ints | None = None) -> Floats:
        """Return the cosine between a view's sketch and those of some photos, or of all."""
        words = np.flatnonzero(view["words"])
        if photos is not None:
            signs, shared = self.signs.take(photos, 2)[words], self.words.take(photos, 1)[words]
            differing = np.bitwise_count(signs ^ view["signs"][words, :, None]).sum(1, dtype=np.int16)
            agreement = ((DIMENSIONS // 2 - differing) * shared).sum(0, dtype=np.int16)
            return agreement / (self.norms[photos] * (DIMENSIONS / 2 * max(len(words), 1) ** 0.5))
        photos, likeness = np.arange(len(self)), np.zeros(len(self), np.float32)
        if len(self) > SHORTLIST:
            rough = np.zeros(len(self), np.int16)
            for word in words[:FEW_WORDS]:
                low, high = np.bitwise_count(self.signs[word] ^ view["signs"][word, :, None])
                rough += (DIMENSIONS // 2 - low - high).view(np.int8) * self.words[word]
            photos = np.sort(rough.argpartition(-SHORTLIST)[-SHORTLIST:])
        likeness[photos] = self.likeness(view, photos)
        return likeness
