"""DINOv2-S on ONNX Runtime: a picture in, a grid of patch features out."""

from functools import lru_cache
from math import sqrt
from pathlib import Path

import numpy as np
from PIL import Image

from floorfix.core.arrays import Floats, Pixels

PATCH = 14  # pixels along a patch's side
WIDTH = 384  # of a patch's feature
PATCHES = 256  # at most, in one photo; the time to encode is about proportional


def grid_shape(height: int, width: int) -> tuple[int, int]:
    """Return the rows and columns of patches that best keep a picture's proportions."""
    rows = min(max(round(sqrt(PATCHES * height / width) - 0.25), 2), PATCHES // 2)
    return rows, PATCHES // rows


class Encoder:
    def __init__(self, folder: Path) -> None:
        """Load a folder that `model.prepare` made."""
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # whole photos run side by side, which wastes less
        usable = ("CUDAExecutionProvider", "CPUExecutionProvider")
        providers = [name for name in onnxruntime.get_available_providers() if name in usable]
        self._session = onnxruntime.InferenceSession(folder / "graph.onnx", options, providers)
        self._trained_positions = np.load(folder / "positions.npy")
        self._positions = lru_cache(16)(self._resize_positions)

    def encode(self, rgb: Pixels) -> Floats:
        """Return (rows, columns, WIDTH) features."""
        rows, columns = grid_shape(*rgb.shape[:2])
        fitted = np.asarray(
            Image.fromarray(rgb).resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC)
        )
        patches = fitted.reshape(rows, PATCH, columns, -1).swapaxes(1, 2).reshape(rows * columns, -1)
        [tokens] = self._session.run(None, {"patches": patches, "positions": self._positions(rows, columns)})
        return tokens[1:].reshape(rows, columns, WIDTH)

    def _resize_positions(self, rows: int, columns: int) -> Floats:
        table = self._trained_positions
        down, across = _bicubic(len(table), rows), _bicubic(len(table), columns)
        return (across @ np.tensordot(down, table, 1)).reshape(rows * columns, -1).astype(np.float32)


def _bicubic(source: int, target: int) -> Floats:
    """The (target, source) matrix of PyTorch's bicubic resize, with which the model was trained."""
    centre = (np.arange(target)[:, None] + 0.5) * source / target - 0.5
    taps = np.floor(centre) + np.arange(-1, 3)
    gap = abs(taps - centre)
    share = np.where(gap <= 1, np.polyval([1.25, -2.25, 0, 1], gap), np.polyval([-0.75, 3.75, -6, 3], gap))
    return np.einsum("tk,tks->ts", share, np.eye(source)[taps.clip(0, source - 1).astype(int)])
