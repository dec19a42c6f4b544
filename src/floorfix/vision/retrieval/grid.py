"""Where a photo's patches lie in its grid."""

from functools import lru_cache

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.encoding.encoder import PATCHES


def cells(frames: np.ndarray, patches: Ints) -> np.ndarray:
    """Return each patch's column + 1j × row. Frames and patches broadcast."""
    row, column = np.divmod(patches, frames["columns"])
    return (column + 1j * row).astype(np.complex64)


def shares(frames: np.ndarray, points: np.ndarray) -> tuple[Floats, Floats]:
    """Return how far down and across their pictures points lie, from 0 to just under 1."""
    scaled = points * np.hypot(frames["aspect"], 1)
    return (scaled.imag + 0.5).clip(0, 0.999), (scaled.real / frames["aspect"] + 0.5).clip(0, 0.999)


def patches_at(frames: np.ndarray, points: np.ndarray) -> Ints:
    down, across = shares(frames, points)
    return (down * frames["rows"]).astype(int) * frames["columns"] + (across * frames["columns"]).astype(int)


@lru_cache(64)
def neighbours(rows: int, columns: int) -> Ints:
    """Return each patch's (8, PATCHES) neighbours. PATCHES itself stands for none."""
    padded = np.pad(np.arange(rows * columns).reshape(rows, columns), 1, constant_values=PATCHES)
    around = [
        padded[r : r + rows, c : c + columns].ravel() for r in range(3) for c in range(3) if (r, c) != (1, 1)
    ]
    return np.pad(around, ((0, 0), (0, PATCHES - rows * columns)), constant_values=PATCHES)


@lru_cache(64)
def smooth_basis(rows: int, columns: int) -> Floats:
    """Return (patches, terms) polynomials of the position in the picture."""
    down, across = (np.indices((rows, columns)).reshape(2, -1) + 0.5) / [[rows], [columns]] * 2 - 1
    return np.polynomial.legendre.legvander2d(across, down, (3, 3)).astype(np.float32)
