"""Whether a photo is blurred, judged against what its camera usually gives."""

from collections.abc import Sequence

import cv2
import numpy as np

from floorfix.core.arrays import Pixels

SIZE = 400  # pixels along the longer side: about what photos are matched at
SPAN = 4  # pixels
ALWAYS_SHARP = 0.15
BLURRED = 0.4  # of the camera's usual sharpness


def sharpness(pixels: Pixels) -> float:
    """How abrupt the edges are in the worst direction: 0.75 for perfect ones, 0 for a long smear."""
    scale = min(SIZE / max(pixels.shape), 1)
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)
    ratios = []
    for rows in (grey, grey.T):
        near, far = (np.square(rows[step:] - rows[:-step]).sum() for step in (1, SPAN))
        ratios.append((SPAN * near + 1) / (far + 1) - 1 / SPAN)
    return float(min(ratios))


def least_sharpness(samples: Sequence[float]) -> float:
    return min(BLURRED * float(np.quantile(samples, 0.75)), ALWAYS_SHARP) if samples else 0.0
