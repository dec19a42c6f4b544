"""A photo as a site keeps it: descriptors of four bits a number, and a sketch to search by."""

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.encoding.corners import CORNERS
from floorfix.vision.encoding.encoder import PATCHES
from floorfix.vision.encoding.features import FRAME

DIMENSIONS = 128  # of a patch's descriptor: 64 match clearly worse, and 256 hardly better
HUES = 8  # the last of them hold colour, which the encoder was trained to ignore
OWN, BORROWED = 32, 64  # of a corner's descriptor: from its own bits, and from the patch that it lies in
WORDS = 32
STEP = 0.37  # standard deviations between two of the fifteen levels: the choice that loses least

VIEW = np.dtype(
    [
        ("frame", FRAME),
        ("patches", "i1", (PATCHES, DIMENSIONS // 2)),
        ("corners", "i1", (CORNERS, (OWN + BORROWED) // 2)),
        ("points", "f2", (CORNERS, 2)),
        ("signs", "u8", (WORDS, DIMENSIONS // 64)),  # of its patches' sum about each word: a binary VLAD
        ("words", "?", WORDS),  # which words it has patches of
    ]
)


def pack(vectors: Floats) -> Ints:
    """Put the numbers of unit vectors two to a byte."""
    width = vectors.shape[-1]
    levels = np.rint(vectors * (width**0.5 / STEP)).clip(-7, 7).astype(np.int8)
    return levels[..., : width // 2] * 16 | levels[..., width // 2 :] & 15


def unpack(packed: Ints) -> Floats:
    """Return vectors whose length is `length(packed)`."""
    return np.concatenate([packed >> 4, packed * 16 >> 4], -1, dtype=np.float32)


def length(packed: Ints) -> float:
    return float((2 * packed.shape[-1]) ** 0.5 / STEP)


def points_of(views: np.ndarray) -> np.ndarray:
    """Return the (..., CORNERS) corners as x + 1j × y."""
    return views["points"].astype(np.float32).view(np.complex64)[..., 0]
