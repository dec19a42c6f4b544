"""A later drive in an existing map: its path is bent to fit the map, and the map learns what has changed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from floorfix.core.floor import FREE, UNEXPLORED, WALL
from floorfix.slam.align import Alignment, align
from floorfix.slam.graph import Edge, optimise
from floorfix.slam.loops import DRIFT, LEAST_SCORE, LOOSE, SHARE, TURN_DRIFT, WINDOW
from floorfix.slam.mapping import POLISH, Drive
from floorfix.slam.occupancy import Grid
from floorfix.slam.poses import compose, inverse, pose_of, position
from floorfix.slam.refine import HOLD, LEAST_FIT
from floorfix.slam.walls import CLEAR, Walls

WHOLE_FIT, SECTION_FIT = 0.25, 0.45  # of the walls, which must lie on the map's; a section fits more by luck
SECTION_KEYS, SECTIONS = 160, 20  # about 40 m of driving, and how many are tried at most
FIRST_WINDOW = np.array([1.0, 0.15])  # metres and radians by which the drive may be off to begin with


class Place(NamedTuple):
    floor: int
    alignment: Alignment


def find(drive: Drive, maps: Mapping[int, Walls]) -> list[Place]:
    """Where a drive may lie in any of these floors' maps, the best first. One answer is a sure one.

    A long drive bends, and may leave the map, so if the whole fits nowhere its sections are tried.
    """
    if found := _believable(Walls(drive.grid()), maps, WHOLE_FIT):
        return found
    count = len(drive.keyframes)
    for first in range(0, count - SECTION_KEYS // 2, max(SECTION_KEYS, count // SECTIONS)):
        section = Walls(drive.grid(keys=slice(first, first + SECTION_KEYS)))
        if len(found := _believable(section, maps, SECTION_FIT)) == 1:
            return found
    return []


def _believable(moving: Walls, maps: Mapping[int, Walls], least: float) -> list[Place]:
    found = [Place(floor, each) for floor, known in maps.items() for each in align(moving, known)]
    found.sort(key=lambda each: -each.alignment.fit)
    return [
        each for each in found if found[0].alignment.fit > least and each.alignment.rivals(found[0].alignment)
    ]


def relocalise(drive: Drive, known: Walls) -> Drive:
    """Fit a drive that is roughly in place. If none of it is in the map, it stays where it is."""
    if not (anchors := _anchors(drive, known)):
        return drive
    # The map's frame is the graph's first pose, which stays fixed.
    edges = [edge._replace(start=edge.start + 1, end=edge.end + 1) for edge in drive.edges]
    poses = optimise(np.r_[np.zeros((1, 3)), drive.keyframes], edges + anchors)
    for key, outline in enumerate(drive.track.outlines, 1):
        match = known.submap.match(outline, poses[key], HOLD)
        if match.fit > LEAST_FIT:
            edges.append(Edge(0, key, match.pose, match.information))
    doubted = [anchor._replace(doubtful=True) for anchor in anchors]
    return replace(drive, keyframes=optimise(poses, edges + doubted, POLISH)[1:])


def _anchors(drive: Drive, known: Walls) -> list[Edge]:
    """Find the pieces in the map, outwards from the one that fits best, since the two maps drift apart."""
    pieces, poses = drive.pieces, drive.keyframes[[piece.middle for piece in drive.pieces]]
    fits = [known.submap.match(piece.outline, pose, HOLD).fit for piece, pose in zip(pieces, poses)]
    anchors: list[Edge] = []
    corrections = np.zeros_like(poses)  # each piece gets that of the nearest one that was found
    apart, left = abs(position(poses - poses[np.argmax(fits)])), np.ones(len(pieces), bool)
    while left.any():
        index = int(np.where(left, apart, np.inf).argmin())
        piece, left[index] = pieces[index], False
        drift = apart[index] * np.array([DRIFT, TURN_DRIFT])
        metres, radians = drift + (WINDOW[0] if anchors else FIRST_WINDOW)
        found = known.searcher.find(
            piece.walls, compose(corrections[index], poses[index]), metres, radians, LEAST_SCORE
        )
        if found and found.certain:
            match = known.submap.match(piece.outline, found.pose, LOOSE)
            distance = abs(position(poses - poses[index]))
            nearer = distance <= apart if anchors else np.ones(len(pieces), bool)
            apart[nearer], corrections[nearer] = distance[nearer], compose(match.pose, inverse(poses[index]))
            anchors.append(
                Edge(0, piece.middle + 1, match.pose, SHARE * match.information + np.diag(LOOSE), False)
            )
    return anchors


def updated(known: Walls, drive: Drive) -> Grid:
    """The map with what the drive saw first, and what plainly changed. The rest stays, so it cannot creep."""
    old = known.grid
    new = drive.moved(pose_of(-old.corner, 0)).grid(old.resolution)
    if new.resolution != old.resolution:  # too large to draw this finely
        return old
    shift = np.round(np.array([new.corner.imag, new.corner.real]) / old.resolution).astype(int)
    low, high = np.minimum(shift, 0), np.maximum(shift + new.cells.shape, old.cells.shape)
    cells, seen = (
        np.pad(grid.cells, np.c_[at - low, high - at - grid.cells.shape], constant_values=UNEXPLORED)
        for grid, at in ((old, 0), (new, shift))
    )
    near = 2 * round(CLEAR / old.resolution) + 1
    built = (seen == WALL) & ~ndimage.maximum_filter(cells == WALL, near)
    cleared = (seen == FREE) & ~ndimage.maximum_filter(seen == WALL, near)
    beside_old_wall = ndimage.maximum_filter(cells == WALL, 3)
    cells = np.where(built | cleared | ((cells == UNEXPLORED) & ~beside_old_wall), seen, cells)
    return Grid(cells, old.corner + complex(low[1], low[0]) * old.resolution, old.resolution)
