"""A sweep's ranges as voxel-filtered points, each with the direction that its surface faces."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from floorfix.core.arrays import Floats
from floorfix.formats.lidar import Sweep
from floorfix.slam.poses import Points, place

VOXEL = 0.05  # metres: closer returns are averaged
NEAREST, FARTHEST = 0.1, 40.0  # metres: nearer is the robot itself, farther is mostly the floor or a stray
PATCH = 0.2  # metres to either side over which a surface is taken to be straight
ROUGHNESS = 0.02  # metres off its line at which a patch counts half


class Outline(NamedTuple):
    points: Points  # (n,) metres
    normals: Points  # (n,) towards the laser; a length from 0 to 1 says how straight the surface is

    def moved(self, pose: Floats) -> Self:
        return type(self)(place(pose, self.points), self.normals * np.exp(1j * pose[2]))


def outline(sweep: Sweep, mount: Floats, velocity: Floats) -> Outline:
    """In the robot's frame at the sweep's start, undoing its (3,) motion each second during the sweep."""
    axes = mount[0] + 1j * mount[1]
    drift = velocity * sweep.beam_delay
    points = _voxels(sweep.ranges, sweep.first_angle, sweep.angle_step, axes, drift)
    return Outline(points, _normals(points, axes[3]))


@njit(cache=True)
def _voxels(ranges: Floats, first_angle: float, angle_step: float, axes: Points, drift: Floats) -> Points:
    points = np.empty(len(ranges), np.complex128)
    count, merged, first = 0, 0, 0j
    for beam in range(len(ranges)):
        if not NEAREST < ranges[beam] < FARTHEST:
            continue
        angle, turn = first_angle + beam * angle_step, beam * drift[2]
        point = axes[3] + ranges[beam] * (axes[0] * np.cos(angle) + axes[1] * np.sin(angle))
        point = point * complex(np.cos(turn), np.sin(turn)) + beam * complex(drift[0], drift[1])
        if count and abs(point - first) < VOXEL:
            merged += 1
            points[count - 1] += (point - points[count - 1]) / merged
        else:
            points[count] = first = point
            count, merged = count + 1, 1
    return points[:count]


@njit(cache=True)
def _normals(points: Points, laser: complex) -> Points:
    """Fit a line to each point's neighbours along the sweep."""
    normals = np.zeros(len(points), np.complex128)
    last = len(points) - 1
    for index in range(len(points)):
        point = points[index]
        low = high = index
        while low > 0 and abs(points[low - 1] - point) < PATCH:
            low -= 1
        while high < last and abs(points[high + 1] - point) < PATCH:
            high += 1
        if high - low < 2:  # far walls are sampled sparsely
            low, high = max(index - 1, 0), min(index + 1, last)
        if high - low < 2:
            continue
        total, squares, spread = 0j, 0j, 0.0
        for other in range(low, high + 1):
            offset = points[other] - point
            total += offset
            squares += offset * offset
            spread += offset.real**2 + offset.imag**2
        count = high - low + 1
        squares -= total * total / count
        spread -= abs(total) ** 2 / count
        angle = np.arctan2(squares.imag, squares.real) / 2
        normal = complex(-np.sin(angle), np.cos(angle))
        facing = (normal.conjugate() * (laser - point)).real / (abs(laser - point) + 1e-9)
        if abs(facing) > 0.05:  # a line along the beam joins two things, one behind the other
            thickness = (spread - abs(squares)) / (2 * count)
            normals[index] = np.sign(facing) * normal / (1 + thickness / ROUGHNESS**2)
    return normals
