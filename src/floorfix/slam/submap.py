"""Surfaces gathered from several sweeps, and the matching of another sweep to them."""

from typing import NamedTuple

import numpy as np
from numba import njit

from floorfix.core.arrays import Floats, Ints
from floorfix.slam.outline import VOXEL, Outline
from floorfix.slam.poses import Points

REACH = 0.3  # metres within which a point finds its surface; also the side of a bucket
BUCKETS = 128  # along each axis; the plane wraps around them
BLEND = 0.05  # metres over which neighbouring surface elements are blended
NOISE = 0.03  # metres off its surface at which a point counts half
SAME_SIDE = 0.7  # the cosine between two normals of one surface; it keeps a wall's two faces apart
SHARE = 0.2  # of an independent measurement that a point is worth, since neighbours err together
STEPS = 20


class Match(NamedTuple):
    pose: Floats  # (3,)
    information: Floats  # (3, 3) the inverse covariance that the surfaces alone give, in the pose's frame
    fit: float  # the share of the outline that lies on a surface


class Submap:
    """One surface element for each voxel and side, in a spatial hash with a linked list for each bucket."""

    def __init__(self, *outlines: Outline) -> None:
        self._elements = np.empty((0, 3), np.complex128)  # mean point, summed normal, summed weight
        self._next = np.empty(0, np.int32)
        self._first = np.full((BUCKETS, BUCKETS), -1, np.int32)
        self._count = 0
        for outline in outlines:
            self.add(outline)

    def add(self, outline: Outline) -> None:
        needed = self._count + len(outline.points)
        if needed > len(self._next):
            self._elements = np.resize(self._elements, (2 * needed, 3))
            self._next = np.resize(self._next, 2 * needed)
        self._count = _add(self._elements, self._first, self._next, self._count, *outline)

    def outline(self) -> Outline:
        points, normals, weights = self._elements[: self._count].T
        return Outline(points.copy(), normals / np.maximum(weights.real, 3))

    def match(self, outline: Outline, guess: Floats, stiffness: Floats) -> Match:
        """Refine a guess, which holds the pose back with (3,) inverse variances."""
        pose, information = guess.copy(), np.zeros((3, 3))
        fit = _match(self._elements, self._first, self._next, *outline, pose, stiffness, information)
        return Match(pose, information, fit)


@njit(cache=True, inline="always")
def _dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@njit(cache=True, fastmath=True)
def _add(elements: Points, first: Ints, following: Ints, count: int, points: Points, normals: Points) -> int:
    for index in range(len(points)):
        point, normal, weight = points[index], normals[index], abs(normals[index])
        if weight < 0.05:
            continue
        row, column = int(np.floor(point.imag / REACH)) % BUCKETS, int(np.floor(point.real / REACH)) % BUCKETS
        found = first[row, column]
        while found >= 0:
            offset, facing = point - elements[found, 0], elements[found, 1]
            if _dot(offset, offset) < VOXEL**2 and _dot(normal, facing) > SAME_SIDE * weight * abs(facing):
                break
            found = following[found]
        if found < 0:
            found, count = count, count + 1
            following[found], first[row, column] = first[row, column], found
            elements[found, 0], elements[found, 1], elements[found, 2] = point, 0, 0
        elements[found, 1] += normal
        elements[found, 2] += weight
        elements[found, 0] += (point - elements[found, 0]) * (weight / elements[found, 2].real)
    return count


@njit(cache=True, fastmath=True)
def _surface(
    elements: Points, first: Ints, following: Ints, point: complex, normal: complex
) -> tuple[complex, complex]:
    """A blend of the nearby elements that face as `normal` does: the offset from it, and its normal."""
    offset, facing, total = 0j, 0j, 1e-12
    row, column = int(np.floor(point.imag / REACH)), int(np.floor(point.real / REACH))
    for bucket in range(9):
        index = first[(row + bucket // 3 - 1) % BUCKETS, (column + bucket % 3 - 1) % BUCKETS]
        while index >= 0:
            away, summed = point - elements[index, 0], elements[index, 1]
            squared = _dot(away, away)
            if squared < REACH**2 and _dot(summed, normal) > SAME_SIDE * elements[index, 2].real:
                weight = 1 / (squared + BLEND**2) ** 2
                facing += summed * weight
                offset += away * (weight * elements[index, 2].real)
                total += weight * elements[index, 2].real
            index = following[index]
    return offset / total, facing / total


@njit(cache=True, fastmath=True)
def _match(
    elements: Points,
    first: Ints,
    following: Ints,
    points: Points,
    normals: Points,
    pose: Floats,
    stiffness: Floats,
    information: Floats,
) -> float:
    """Gauss-Newton on the distances from points to surfaces, under a robust loss that narrows."""
    moved, gradient, slope, system = np.zeros(3), np.zeros(3), np.zeros(3), np.zeros((3, 3))
    width, fit = 4 * NOISE, 0.0
    for _ in range(STEPS):
        turn = complex(np.cos(pose[2]), np.sin(pose[2]))
        information[:], gradient[:], fit, total = 0.0, 0.0, 0.0, 1e-9
        for index in range(len(points)):
            point, quality = points[index], np.sqrt(_dot(normals[index], normals[index]))
            if quality < 0.05:
                continue
            total += quality
            placed = point * turn + complex(pose[0], pose[1])
            offset, normal = _surface(elements, first, following, placed, normals[index] * turn / quality)
            if normal == 0:
                continue
            normal /= np.sqrt(_dot(normal, normal))
            distance = _dot(offset, normal)
            normal *= turn.conjugate()
            slope[0], slope[1], slope[2] = normal.real, normal.imag, _dot(1j * point, normal)
            weight = quality / (1 + (distance / width) ** 2)
            fit += weight
            weight *= SHARE / NOISE**2
            for row in range(3):
                gradient[row] += weight * slope[row] * distance
                for column in range(3):
                    information[row, column] += weight * slope[row] * slope[column]
        for row in range(3):
            gradient[row] += stiffness[row] * moved[row]
            for column in range(3):
                system[row, column] = information[row, column] + stiffness[row] * (row == column)
        for pivot in range(3):  # Gauss-Jordan: NumPy's solver takes seconds to compile
            for row in range(3):
                factor = (row != pivot) * system[row, pivot] / system[pivot, pivot]
                gradient[row] -= factor * gradient[pivot]
                for column in range(3):
                    system[row, column] -= factor * system[pivot, column]
        for row in range(3):
            gradient[row] /= -system[row, row]
            moved[row] += gradient[row]
        shift = complex(gradient[0], gradient[1]) * turn
        pose[0], pose[1], pose[2] = pose[0] + shift.real, pose[1] + shift.imag, pose[2] + gradient[2]
        step = abs(shift) + 4 * abs(gradient[2])
        if step < 0.002 and width == NOISE:
            break
        if step < width / 2:
            width = max(width / 2, NOISE)
    return fit / total
