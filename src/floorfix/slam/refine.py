"""The last polish: keyframes are matched to others that saw the same place, and all are solved together."""

import numpy as np
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Ints
from floorfix.core.progress import progress
from floorfix.slam.graph import Edge
from floorfix.slam.poses import between, place
from floorfix.slam.submap import Submap
from floorfix.slam.tracking import Track

NEIGHBOURS, RADIUS = 40, 3.0  # keyframes considered, and metres within which they stand and look
PARTNERS, APART = 4, 3  # of those that are matched, and keyframes between any two, so that they differ
SIGHT = 4.0  # metres: farther points count as this far in saying where a keyframe looks
LEAST_FIT = 0.4
HOLD = np.full(3, 100.0)  # the inverse variances of poses whose loops are closed


def overlaps(track: Track, poses: Floats) -> list[Edge]:
    """Match the keyframes, at (keyframes, 3) poses that are nearly right, in pairs."""
    shortened = [each.points / np.maximum(abs(each.points) / SIGHT, 1) for each in track.outlines]
    view = place(poses, np.array([points.sum() / max(len(points), 1) for points in shortened]))
    where = np.c_[poses[:, :2], view.real, view.imag]
    _, nearest = KDTree(where).query(where, NEIGHBOURS, distance_upper_bound=RADIUS)
    edges = []
    for key, others in enumerate(progress(nearest, "Refining")):
        submap = Submap(track.outlines[key])
        partners = _spaced(others[(others > key) & (others < len(poses))])
        for other, guess in zip(partners, between(poses[key], poses[partners])):
            match = submap.match(track.outlines[other], guess, HOLD)
            if match.fit > LEAST_FIT:
                edges.append(Edge(key, other, match.pose, match.information))
    return edges


def _spaced(keys: Ints) -> list[int]:
    chosen: list[int] = []
    for key in keys.tolist():
        if len(chosen) < PARTNERS and all(abs(key - other) > APART for other in chosen):
            chosen.append(key)
    return chosen
