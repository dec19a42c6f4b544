"""Where a photo's patches lie. Points run right and down from the picture's centre, in diagonals."""

from functools import lru_cache

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.vision.encoder import PATCHES


def cells(frames: np.ndarray, patches: Ints) -> np.ndarray:
    """Return each patch's column + 1j × row. Frames and patches broadcast."""
    row, column = np.divmod(patches, frames["columns"])
    return (column + 1j * row).astype(np.complex64)


def points(frames: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Turn places in the grid, as `cells` gives them, into points x + 1j × y."""
    across = (places.real + 0.5) / frames["columns"] - 0.5
    down = (places.imag + 0.5) / frames["rows"] - 0.5
    return (across * frames["aspect"] + 1j * down) / np.hypot(frames["aspect"], 1)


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
