"""Descriptors adapted to one site: what tells its patches apart, and what only changes with the view."""

from dataclasses import dataclass

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.vision.retrieval.grid import patches_at, smooth_basis
from floorfix.vision.retrieval.views import BORROWED, VIEW, WORDS, pack

CONTEXT = 0.5  # the share of a photo's mean patch that is taken from each: much of it is only the lighting


@dataclass(frozen=True, eq=False)
class Vocabulary:
    drift: Floats  # (terms, WIDTH): the part of a feature that only says where in the picture it lies
    axes: Floats  # (WIDTH, DIMENSIONS)
    words: Floats  # (WORDS, DIMENSIONS)
    corner_mean: Floats  # (BITS,)
    corner_axes: Floats  # (BITS, OWN)

    def describe(self, features: np.ndarray) -> np.ndarray:
        """Turn a FEATURES record into a VIEW."""
        view, frame = np.zeros((), VIEW), features["frame"]
        view["frame"], view["colours"] = frame, features["colours"]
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
    return unit(projected - CONTEXT * projected.mean(0))


def members(points: Floats, words: Floats) -> Floats:
    """Return the (WORDS, points) table that marks each point's nearest word."""
    return ((points @ unit(words).T).argmax(1) == np.arange(WORDS)[:, None]).astype(np.float32)


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
