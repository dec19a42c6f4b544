"""Upright ORB corners. The encoder's patches say what is where; corners say exactly where."""

from math import hypot, sqrt

import numpy as np

from floorfix.core.arrays import Pixels

CORNERS = 320
BITS = 256  # of a corner's descriptor
PIXELS = 100_000  # every photo is searched at this size, so that corners are alike across cameras


def find_corners(rgb: Pixels) -> tuple[np.ndarray, Pixels]:
    """Return points x + 1j × y, right and down from the centre in diagonals, and their packed bits."""
    import cv2

    scale = sqrt(PIXELS / (rgb.shape[0] * rgb.shape[1]))
    width, height = max(1, round(rgb.shape[1] * scale)), max(1, round(rgb.shape[0] * scale))
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (width, height), interpolation=cv2.INTER_CUBIC)
    orb = cv2.ORB.create(CORNERS, scaleFactor=1.35, nlevels=4, edgeThreshold=12, fastThreshold=5)
    found = orb.detect(grey)[:CORNERS] if min(width, height) > 32 else ()
    if not found:
        return np.empty(0, np.complex64), np.empty((0, BITS // 8), np.uint8)
    for corner in found:
        corner.angle = 0  # photos are upright, and a corner's direction then tells it from others
    found, bits = orb.compute(grey, found)
    pixel = np.asarray(cv2.KeyPoint.convert(found)) @ (1, 1j)
    return (pixel - complex(width - 1, height - 1) / 2) / hypot(width, height), np.asarray(bits, np.uint8)
