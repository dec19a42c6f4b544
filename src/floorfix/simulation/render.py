"""Exact perspective views of painted parallelograms.

The ray through pixel (x, y) meets a surface where `H @ (x, y, 1) = (u, v, 1) / depth`, for one 3×3 matrix H
a surface; u and v run from 0 to 1 across and down it. So a row of rays is cast at a surface in one step.
"""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numba import njit

from floorfix.core.arrays import Floats, Ints, Pixels
from floorfix.core.survey import Camera
from floorfix.simulation.paint import Paint

RAYS = 2  # a pixel casts this many rays each way, which smooths the surfaces' edges
SEAM = 1e-6  # surfaces overlap by this share of their size, so that no ray slips between two


class Atlas:
    """Pictures, each shrunk by every power of two across and, independently, down.

    A wall seen at a slant then blurs only along the direction that is foreshortened.
    """

    def __init__(self, paints: Sequence[Paint]) -> None:
        sheets = {paint: _shrunk(paint) for paint in paints}
        starts = np.cumsum([0, *(sheet.size for sheet in sheets.values())])
        self.texels = np.concatenate([sheet.ravel() for sheet in sheets.values()])
        self._entries = {
            paint: (start, sheet.shape[1] // 2, sheet.shape[0] // 2)
            for start, (paint, sheet) in zip(starts, sheets.items())
        }

    def entries(self, paints: Sequence[Paint]) -> Ints:
        """Return (paints, 3): where each starts among the texels, and its width and height."""
        return np.array([self._entries[paint] for paint in paints], np.int64).reshape(-1, 3)


def render(
    camera: Camera, rotation: Floats, corners: Floats, entries: Ints, light: Floats, texels: Pixels
) -> Floats:
    """Return a (height, width, 3) view.

    `rotation` turns the camera's axes (right, down, forward) into the building's. For each surface, `corners`
    (3, 3) are in metres from the camera, `entries` names its picture, and `light` (4, 3) multiplies that at
    its top left, top right, bottom left and bottom right. Pixel centres are whole numbers, as in OpenCV.
    """
    lens = np.array([[camera.fx, 0, camera.cx + 0.5], [0, camera.fy, camera.cy + 0.5], [0, 0, 1]])
    seen = (corners.reshape(-1, 3) @ (rotation @ lens.T)).reshape(-1, 3, 3)
    frames = np.stack([seen[:, 1] - seen[:, 0], seen[:, 2] - seen[:, 0], seen[:, 0]], axis=2)
    x, y, depth = np.concatenate([seen, seen[:, 1:2] + seen[:, 2:] - seen[:, :1]], axis=1).T
    outside = np.array([x < 0, y < 0, x > camera.width * depth, y > camera.height * depth]).all(1).any(0)
    shown = ~outside & (np.linalg.det(frames) > 1e-6)  # the others turn their back
    homographies = np.linalg.inv(frames[shown])

    nearest = np.zeros((camera.height * RAYS, camera.width * RAYS), np.int32)
    _cast(homographies, nearest, np.zeros(nearest.shape, np.float32))
    view = np.zeros((camera.height, camera.width, 3), np.float32)
    if shown.any():
        _shade(homographies, nearest, entries[shown], light[shown].astype(np.float32), texels, view)
    return view


@lru_cache(maxsize=256)  # floors share most of their pictures
def _shrunk(paint: Paint) -> Pixels:
    sheet = np.asarray(paint.draw())
    for _ in range(2):
        levels = [sheet]
        while (rows := len(levels[-1])) > 1:
            levels.append(cv2.resize(levels[-1], (sheet.shape[1], rows // 2), interpolation=cv2.INTER_AREA))
        sheet = np.ascontiguousarray(np.concatenate([*levels, levels[-1]]).swapaxes(0, 1))
    return sheet


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _cast(homographies: Floats, nearest: Ints, closeness: Floats) -> None:
    """Find the surface that each ray meets first."""
    rows, columns = nearest.shape
    for surface in range(len(homographies)):
        h = homographies[surface]
        for row in range(rows):
            y = (row + 0.5) / RAYS
            first, last, w = 0.0, columns / RAYS, h[2, 1] * y + h[2, 2]
            for edge in range(4):  # u > 0, v > 0, u < 1, v < 1: each is slope * x + offset > 0
                axis, sign, limit = edge % 2, 1 - edge // 2 * 2, edge // 2 + SEAM
                slope = sign * h[axis, 0] + limit * h[2, 0]
                offset = sign * (h[axis, 1] * y + h[axis, 2]) + limit * w
                if slope > 0:
                    first = max(first, -offset / slope)
                elif slope < 0:
                    last = min(last, -offset / slope)
                elif offset < 0:
                    last = 0.0
            if first < last:
                for column in range(int(first * RAYS + 0.5), int(last * RAYS + 0.5)):
                    close = h[2, 0] * (column + 0.5) / RAYS + w
                    if close > closeness[row, column]:
                        closeness[row, column], nearest[row, column] = close, surface


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _shade(
    homographies: Floats, nearest: Ints, entries: Ints, light: Floats, texels: Pixels, view: Floats
) -> None:
    """Colour each pixel: by one look at its centre, or by one for each ray if it straddles an edge."""
    for row in range(view.shape[0]):
        for column in range(view.shape[1]):
            top, left, end = row * RAYS, column * RAYS, RAYS - 1
            whole = (
                nearest[top, left] == nearest[top + end, left + end] == nearest[top, left + end]
                and nearest[top, left] == nearest[top + end, left]
            )
            looks = 1 if whole else RAYS
            share = 1.0 if whole else 1 / RAYS
            for down in range(looks):
                for across in range(looks):
                    s = nearest[top + down, left + across]
                    x, y = column + (across + 0.5) * share, row + (down + 0.5) * share
                    h = homographies
                    depth = 1 / (h[s, 2, 0] * x + h[s, 2, 1] * y + h[s, 2, 2])
                    u = (h[s, 0, 0] * x + h[s, 0, 1] * y + h[s, 0, 2]) * depth
                    v = (h[s, 1, 0] * x + h[s, 1, 1] * y + h[s, 1, 2]) * depth
                    wide = (abs(h[s, 0, 0] - u * h[s, 2, 0]) + abs(h[s, 0, 1] - u * h[s, 2, 1])) * depth
                    tall = (abs(h[s, 1, 0] - v * h[s, 2, 0]) + abs(h[s, 1, 1] - v * h[s, 2, 1])) * depth
                    i, right = _texel(u, wide, entries[s, 1])
                    j, lower = _texel(v, tall, entries[s, 2])
                    stride = 6 * entries[s, 1]
                    at = entries[s, 0] + j * stride + 3 * i
                    for c in range(3):
                        a, b = at + c, at + c + stride
                        colour = _blend(texels[a], texels[a + 3], texels[b], texels[b + 3], right, lower)
                        lit = _blend(light[s, 0, c], light[s, 1, c], light[s, 2, c], light[s, 3, c], u, v)
                        view[row, column, c] += colour * lit * share * share


@njit(fastmath=True)
def _texel(position: float, footprint: float, size: int) -> tuple[int, float]:
    """Pick the level whose texels are a pixel's size; return the texel before `position`, and the rest."""
    start = 0
    while size > 1 and footprint * size > 1.5:
        start, size = start + size, size >> 1
    at = min(max(position * size - 0.5, 0.0), size - 1.0)
    return start + int(at), at - int(at)


@njit(fastmath=True)
def _blend(a: float, b: float, c: float, d: float, right: float, lower: float) -> float:
    return (a * (1 - right) + b * right) * (1 - lower) + (c * (1 - right) + d * right) * lower
