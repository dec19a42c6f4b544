"""Descriptors adapted to one site: what tells its patches apart, and what only changes with the view."""

from dataclasses import dataclass

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.vision.retrieval.grid import patches_at, smooth_basis
from floorfix.vision.retrieval.views import BORROWED, HUES, VIEW, WORDS, pack

COLOUR = 0.35  # the most that hues weigh in a descriptor: more misleads when the lamps change
VIVID = 0.3  # the log ratio of two channels from which a colour counts in full
DIM = 12  # levels added to each channel, so that the noise of dark pixels gives no colour
OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1]], np.float32)  # red against green, yellow against blue
CONTEXT = 0.6  # the share of a photo's mean patch that is taken from each: much of it is only the lighting


@dataclass(frozen=True, eq=False)
class Vocabulary:
    drift: Floats  # (terms, WIDTH): the part of a feature that only says where in the picture it lies
    axes: Floats  # (WIDTH, DIMENSIONS - HUES)
    words: Floats  # (WORDS, DIMENSIONS)
    corner_mean: Floats  # (BITS,)
    corner_axes: Floats  # (BITS, OWN)

    def describe(self, features: np.ndarray) -> np.ndarray:
        """Turn a FEATURES record into a VIEW."""
        view, frame = np.zeros((), VIEW), features["frame"]
        view["frame"] = frame
        if frame["blank"]:
            return view
        patches = descriptors(features, self.drift, self.axes)
        view["patches"][: len(patches)] = pack(patches)

        own = members(patches, self.words)
        counts = own.sum(1, keepdims=True)
        view["signs"] = np.packbits(own @ patches > counts * self.words, axis=1).view(np.uint64)
        view["words"] = counts[:, 0] > 0

        count = int(frame["corners"])
        points = features["points"][:count]
        looks = (np.unpackbits(features["bits"][:count], axis=1) - self.corner_mean) @ self.corner_axes
        both = np.c_[unit(looks), unit(patches[patches_at(frame, points), :BORROWED])] * 0.5**0.5
        view["corners"][:count], view["points"][:count] = pack(both), np.c_[points.real, points.imag]
        return view


def basis_and_patches(features: np.ndarray) -> tuple[Floats, Floats]:
    basis = smooth_basis(int(features["frame"]["rows"]), int(features["frame"]["columns"]))
    return basis, unit(features["patches"][: len(basis)].astype(np.float32))


def descriptors(features: np.ndarray, drift: Floats, axes: Floats) -> Floats:
    basis, patches = basis_and_patches(features)
    projected = patches @ axes - basis @ (drift @ axes)
    return unit(np.c_[unit(projected - CONTEXT * projected.mean(0)), COLOUR * _hues(features)])


def _hues(photo: np.ndarray) -> Floats:
    """Return the colour of each patch's quarters beside the photo's usual colour, whatever the light."""
    quarters = photo["colours"][: photo["frame"]["rows"] * photo["frame"]["columns"]].reshape(-1, 3)
    hue = OPPONENTS @ np.log(quarters.T + np.float32(DIM))
    hue -= np.sort(hue)[:, len(quarters) // 2, None]
    return (hue / (2 * np.sqrt((hue**2).sum(0) + VIVID**2))).T.reshape(-1, HUES)


def members(points: Floats, words: Floats) -> Floats:
    """Return the (WORDS, points) table that marks each point's nearest word."""
    return ((points @ unit(words).T).argmax(1) == np.arange(WORDS)[:, None]).astype(np.float32)


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
