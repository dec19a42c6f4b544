"""DINOv2-S on ONNX Runtime: a picture in, a grid of patch features out."""

from functools import lru_cache
from math import sqrt
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from PIL import Image

from floorfix.core.arrays import Floats, Pixels
from floorfix.core.parallel import CORES

PATCH = 14  # pixels along a patch's side
WIDTH = 384  # of a patch's feature
PATCHES = 256  # at most, in one photo; the time to encode is about proportional
MOST_THREADS = 4  # for one photo
PROVIDERS = "CUDAExecutionProvider", "CPUExecutionProvider"
FILES = POSITIONS, GRAPH = "positions.npy", "graph.onnx"  # the graph is written last, and completes a folder


def grid_shape(height: int, width: int) -> tuple[int, int]:
    """Return the rows and columns of patches that best keep a picture's proportions."""
    rows = min(max(round(sqrt(PATCHES * height / width) - 0.25), 2), PATCHES // 2)
    return rows, PATCHES // rows


class Encoder:
    def __init__(self, folder: Path) -> None:
        """Load a folder that `model.prepare` made."""
        self._graph, self._trained_positions = folder / GRAPH, np.load(folder / POSITIONS)
        self._positions = lru_cache(16)(self._resize_positions)
        self._sessions: dict[int, Any] = {}
        self._loading = Lock()

    def encode(self, rgb: Pixels, *, hurry: bool = False) -> Floats:
        """Return (rows, columns, WIDTH) features. One thread wastes least; several finish sooner."""
        rows, columns = grid_shape(*rgb.shape[:2])
        fitted = np.asarray(
            Image.fromarray(rgb).resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC)
        )
        patches = fitted.reshape(rows, PATCH, columns, -1).swapaxes(1, 2).reshape(rows * columns, -1)
        session = self._session(min(CORES, MOST_THREADS) if hurry else 1)
        [tokens] = session.run(None, {"patches": patches, "positions": self._positions(rows, columns)})
        return tokens[1:].reshape(rows, columns, WIDTH)

    def _session(self, threads: int) -> Any:
        import onnxruntime

        with self._loading:
            if threads not in self._sessions:
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = threads
                options.add_session_config_entry("session.force_spinning_stop", "1")
                providers = [name for name in onnxruntime.get_available_providers() if name in PROVIDERS]
                self._sessions[threads] = onnxruntime.InferenceSession(self._graph, options, providers)
            return self._sessions[threads]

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
