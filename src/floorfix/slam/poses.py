"""Planar poses: arrays (..., 3) of x and y in metres and a heading in radians.

Points are complex numbers.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from floorfix.core.arrays import Floats

Points: TypeAlias = NDArray[np.complex128]


def pose_of(position: Points | complex, heading: Floats | float) -> Floats:
    pose = np.empty((*np.shape(position), 3))
    pose[..., 0], pose[..., 1], pose[..., 2] = position.real, position.imag, heading
    return pose


def position(pose: Floats) -> Points:
    return pose[..., 0] + 1j * pose[..., 1]


def wrap(angle: Floats) -> Floats:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def place(pose: Floats, points: Points) -> Points:
    """Move points from the pose's own frame to the frame that it is given in."""
    return points * np.exp(1j * pose[..., 2]) + position(pose)


def compose(start: Floats, step: Floats) -> Floats:
    return pose_of(place(start, position(step)), start[..., 2] + step[..., 2])


def between(start: Floats, end: Floats) -> Floats:
    """The step that leads from `start` to `end`, in the frame of `start`."""
    change = end - start
    return pose_of(position(change) * np.exp(-1j * start[..., 2]), wrap(change[..., 2]))


def inverse(pose: Floats) -> Floats:
    return between(pose, np.zeros(3))


def blend(first: Floats, second: Floats, share: Floats) -> Floats:
    """The (n, 3) poses that lie each (n,) share of the way from the first to the second."""
    return compose(first, between(first, second) * share[:, None])


def separation(first: Floats, second: Floats, points: Points) -> Floats:
    """About how far apart, in metres, two poses would put these points."""
    shift = abs(place(first, points.mean()) - place(second, points.mean()))
    return shift + abs(wrap(first[..., 2] - second[..., 2])) * points.std()
