"""How a point seen from one camera appears in another, and how that moves with the second camera's pose.

A camera's axes are right, down and forward. Its `angles` are heading, pitch and roll, in radians. A point is
a unit ray from the first camera and a `nearness`, one over its distance, so far points are no special case.
"""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats

NOISE = 0.007  # diagonals of the picture: the error of a good match, about three pixels
# The unknowns of a pair: the second camera's position and angles, then the log of each camera's focal length.
POSITION, ANGLES, FOCAL, FIRST_FOCAL = slice(0, 3), slice(3, 6), 6, 7


class Sightings(NamedTuple):
    """The points that pairs of photos share. Every field is (pairs, points, ...)."""

    ray: Floats  # from the first camera, in the site's axes
    nearness: Floats
    doubt: Floats  # the standard deviation of the nearness
    seen: np.ndarray  # where the second camera shows it, x + 1j × y in diagonals
    weight: Floats


class Fit(NamedTuple):
    information: Floats  # (pairs, unknowns, unknowns)
    gradient: Floats  # (pairs, unknowns): information⁻¹ × gradient is the Gauss-Newton step
    nearness: Floats  # (pairs, points): what best explains each sighting
    misfit: Floats  # (pairs, points): the squared error, in units of its variance
    parallax: Floats  # (pairs, points): how far the point moves with its nearness, in units of NOISE
    blur: Floats  # (pairs, points): its variance along the line on which it slides, in units of NOISE²


def rotations(angles: Floats) -> Floats:
    """Return (..., 3, 3) matrices whose columns are the camera's axes."""
    cos_h, cos_p, cos_r = np.moveaxis(np.cos(angles), -1, 0)
    sin_h, sin_p, sin_r = np.moveaxis(np.sin(angles), -1, 0)
    right = np.stack([sin_h, -cos_h, 0 * sin_h], -1)
    down = np.stack([sin_p * cos_h, sin_p * sin_h, -cos_p], -1)
    forward = np.stack([cos_p * cos_h, cos_p * sin_h, sin_p], -1)
    cos_r, sin_r = cos_r[..., None], sin_r[..., None]
    return np.stack([cos_r * right + sin_r * down, cos_r * down - sin_r * right, forward], -1)


def hinges(angles: Floats, rotation: Floats) -> Floats:
    """Return (..., 3, 3) matrices whose columns are the axes about which the three angles turn the camera."""
    axes = np.zeros_like(rotation)
    axes[..., 2, 0] = 1
    axes[..., 0, 1], axes[..., 1, 1] = np.sin(angles[..., 0]), -np.cos(angles[..., 0])
    axes[..., 2] = rotation[..., 2]
    return axes


def rays(points: np.ndarray, focal: Floats, rotation: Floats) -> Floats:
    """Turn (photos, points) points into unit rays in the site's axes."""
    local = np.stack([points.real, points.imag, np.broadcast_to(focal[:, None], points.shape)], -1)
    local /= np.hypot(abs(points), focal[:, None])[..., None]
    return (local @ rotation.swapaxes(1, 2)).astype(np.float32)


def fit(
    sightings: Sightings,
    nearness: Floats,
    offset: Floats,
    angles: Floats,
    focal: Floats,
    tolerance: float,
    first_forward: Floats | None = None,
) -> Fit:
    """Linearise about second cameras that are `offset` from the first ones, with each nearness marginalised.

    A sighting whose misfit is `tolerance` counts half. With `first_forward`, FIRST_FOCAL is an unknown too.
    """
    rotation = rotations(angles)
    turn = rotation.astype(np.float32)
    moved = offset[:, None].astype(np.float32) @ turn
    local = sightings.ray @ turn - nearness[..., None] * moved
    scale = 1 / local[..., 2].clip(0.1)
    shown = _flat(local) * scale
    lens = focal[:, None].astype(np.float32)
    noise = NOISE / lens

    # An unknown nearness only blurs a point along the line on which it slides.
    slide = (shown * moved[..., 2] - _flat(moved)) * scale + np.float32(1e-9)
    length = abs(slide)
    align = slide.conj() / length
    error = (sightings.seen / lens - shown) * align + length * (nearness - sightings.nearness)
    blur = noise**2 + (length * sightings.doubt) ** 2
    misfit = error.real**2 / blur + (error.imag / noise) ** 2
    nearness = (sightings.nearness + sightings.doubt**2 * length * error.real / blur).clip(0)

    # Along that line the error was measured from the expected nearness, so its slope must be too.
    shown_aligned, along, across = shown * align, sightings.nearness * scale, nearness * scale
    columns = [
        *(along * way.real + 1j * (across * way.imag) for way in (-align, -1j * align, shown_aligned)),
        *(1j * align + shown_aligned * shown.imag, -align - shown_aligned * shown.real, -1j * shown_aligned),
        shown_aligned,
    ]
    if first_forward is not None:
        forward = first_forward[:, None].astype(np.float32)
        ahead, depth = forward @ turn, (sightings.ray @ forward.swapaxes(1, 2))[..., 0]
        columns.append((_flat(ahead) - shown * ahead[..., 2]) * align * depth * scale)
    rows = np.stack([*columns, error], 1).astype(np.complex64, copy=False).view(np.float32)
    trust = sightings.weight / (1 + misfit / tolerance)
    weights = np.stack([trust / blur, trust / noise**2], -1).reshape(len(rows), 1, -1)
    normal = (rows * weights) @ rows.swapaxes(1, 2)

    # From the unknowns to the camera's own axes.
    change = np.tile(np.eye(len(columns) + 1), (len(rows), 1, 1))
    change[:, POSITION, POSITION] = rotation.swapaxes(1, 2)
    change[:, ANGLES, ANGLES] = rotation.swapaxes(1, 2) @ hinges(angles, rotation)
    normal = change.swapaxes(1, 2) @ normal @ change
    return Fit(normal[:, :-1, :-1], normal[:, :-1, -1], nearness, misfit, length / noise, blur / noise**2)


def _flat(vectors: Floats) -> np.ndarray:
    return vectors[..., 0] + 1j * vectors[..., 1]
