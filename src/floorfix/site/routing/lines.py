"""A chain of nodes, pulled straight."""

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.site.routing.terrain import DOUBTFUL, TIGHT, Terrain

WOBBLE = 0.75  # metres that a straightened route may stray from the surveyed way
LOOK_AHEAD = 32  # points, at first


def straighten(points: Floats, terrain: Terrain | None, roam: bool) -> Floats:
    """From each corner, go directly to the last of (n, 2) points that allows it. `roam` trusts the map."""
    # The first and last nodes are only the nearest to the ends, and may lie the wrong way.
    points = _without_detour(_without_detour(points, terrain)[::-1], terrain)[::-1]
    corners, window = [0], LOOK_AHEAD
    while (here := corners[-1]) < len(points) - 1:
        reach = _shortcuts(points[here : here + window], terrain, roam)[-1]
        if reach > window // 2:
            window *= 2
        else:
            corners.append(here + reach)
            window = LOOK_AHEAD
    return points[corners]


def distance_to_line(point: Floats, start: Floats, end: Floats) -> Floats:
    """Return the distances from (..., 2) points to the segments between (..., 2) starts and ends."""
    line = end - start
    along = np.vecdot(point - start, line) / np.maximum(np.vecdot(line, line), 1e-12)
    return np.linalg.norm(start + along.clip(0, 1)[..., None] * line - point, axis=-1)


def _without_detour(points: Floats, terrain: Terrain | None) -> Floats:
    if len(points) < 3 or (terrain and terrain.worst(points[:1], points[2:3])[0] < TIGHT):
        return points
    start, node, following = points[:3]
    doubles_back = (node - start) @ (following - node) < 0
    beside = distance_to_line(start, node, following) <= 2 * WOBBLE
    return np.delete(points, 1, axis=0) if doubles_back and beside else points


def _shortcuts(points: Floats, terrain: Terrain | None, roam: bool) -> Ints:
    """Return the indices of the points to which a straight line from the first is as good as the path."""
    first, ahead = points[:1], points[1:]
    allowed = np.ones(len(ahead), bool)
    if not roam:
        allowed = np.tril(distance_to_line(ahead, first, ahead[:, None])).max(axis=1) <= WOBBLE
    if terrain:
        direct, path = terrain.worst(first, ahead), np.minimum.accumulate(terrain.worst(points[:-1], ahead))
        # Where the path itself crosses doubtful ground, a wide shortcut could cross a real wall instead.
        allowed &= direct >= np.maximum(path, TIGHT if roam else DOUBTFUL)
    allowed[0] = True
    return 1 + np.flatnonzero(allowed)
