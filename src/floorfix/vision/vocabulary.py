"""Descriptors adapted to one site: what tells its patches apart, and a short sketch of each photo."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.encoder import PATCHES
from floorfix.vision.grid import smooth_basis

DIMENSIONS = 128  # of a descriptor: 64 match clearly worse, and 256 would double the site
WHITENING = 0.35  # 0.5 would give every direction the same variance, and amplify the noise of the weakest
WORDS = 32
SKETCH = WORDS * DIMENSIONS // 64  # 64-bit numbers
LENGTH = 256  # of a descriptor in bytes' units; a rare component past 127 is clipped
CLUSTER_STEPS = 8


@dataclass(frozen=True, eq=False)
class Vocabulary:
    drift: Floats  # (terms, WIDTH): the part of a feature that only says where in the picture it lies
    axes: Floats  # (WIDTH, DIMENSIONS)
    words: Floats  # (WORDS, DIMENSIONS)

    @classmethod
    def learn(cls, sample: list[np.ndarray]) -> Self:
        """Learn from the FEATURES of some of a survey's photos."""
        basis, patches = map(np.concatenate, zip(*map(_basis_and_patches, sample)))
        drift = np.linalg.lstsq(basis.T @ basis, basis.T @ patches, rcond=1e-5)[0]
        patches -= basis @ drift
        variance, axes = (part[..., : -DIMENSIONS - 1 : -1] for part in np.linalg.eigh(patches.T @ patches))
        axes = axes * (variance + 1e-4 * variance[0]) ** -WHITENING
        points = _unit(patches[::3] @ axes)
        words = points[np.random.default_rng(0).choice(len(points), WORDS)]
        for _ in range(CLUSTER_STEPS):
            members = _members(points, words)
            words = members @ points / members.sum(1, keepdims=True).clip(1)
        return cls(drift, np.ascontiguousarray(axes), words)

    def describe(self, features: np.ndarray) -> tuple[Ints, Ints]:
        """Return a photo's (PATCHES, DIMENSIONS) int8 descriptors, and its sketch: the signs of its VLAD."""
        basis, patches = _basis_and_patches(features)
        points = _unit((patches - basis @ self.drift) @ self.axes)
        members = _members(points, self.words)
        sketch = np.packbits(members @ points > members.sum(1, keepdims=True) * self.words).view(np.uint64)
        descriptors = np.zeros((PATCHES, DIMENSIONS), np.int8)
        descriptors[: len(points)] = np.rint(points * LENGTH).clip(-127, 127)
        return descriptors, sketch


def likeness(sketches: Ints, sketch: Ints) -> Floats:
    """Return how many more bits agree than differ, as a share, between (n, SKETCH) sketches and one."""
    return 1 - np.bitwise_count(sketches ^ sketch).sum(-1, dtype=np.uint16) / np.float32(32 * SKETCH)


def _basis_and_patches(features: np.ndarray) -> tuple[Floats, Floats]:
    basis = smooth_basis(int(features["frame"]["rows"]), int(features["frame"]["columns"]))
    return basis, _unit(features["patches"][: len(basis)].astype(np.float32))


def _members(points: Floats, words: Floats) -> Floats:
    return ((points @ _unit(words).T).argmax(1) == np.arange(WORDS)[:, None]).astype(np.float32)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
