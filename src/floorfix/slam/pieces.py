"""The drive, cut into stretches that are short enough to be rigid and long enough to be recognised."""

from itertools import pairwise

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.slam.graph import Edge
from floorfix.slam.occupancy import Grid, cast
from floorfix.slam.outline import Outline
from floorfix.slam.poses import between, compose
from floorfix.slam.search import RESOLUTION
from floorfix.slam.submap import Submap
from floorfix.slam.tracking import Track

PIECE_KEYS = 25  # about 6 m of driving


class Piece:
    """Some keyframes, in the frame of their middle one."""

    def __init__(self, track: Track, keys: range) -> None:
        self.keys, self.middle, self.laser = keys, keys[len(keys) // 2], track.laser
        self.poses = between(track.poses[track.keys[self.middle]], track.poses[track.keys[keys]])
        self.outlines = track.outlines[keys.start : keys.stop]
        self.outline = self.submap().outline()
        self.walls = self.outline.points[abs(self.outline.normals) > 0.3]  # straight, and seen again

    def submap(self) -> Submap:
        return Submap(*map(Outline.moved, self.outlines, self.poses))

    def grid(self) -> Grid:
        return cast(self.outlines, self.poses, self.laser, RESOLUTION)


def cut(track: Track) -> list[Piece]:
    runs = pairwise([0, *track.breaks, len(track.keys)])
    return [
        Piece(track, range(first, min(first + PIECE_KEYS, end)))
        for start, end in runs
        for first in range(start, end, PIECE_KEYS)
    ]


def keyframes(pieces: list[Piece], poses: Floats) -> Floats:
    """Every keyframe's pose, from the (pieces, 3) poses of the pieces."""
    return np.concatenate([compose(pose, piece.poses) for piece, pose in zip(pieces, poses)])


def link(track: Track, pieces: list[Piece], new: int) -> Edge:
    """The edge into a piece from the one before it, with the errors of the steps between them added up."""
    first, last = pieces[new - 1].middle, pieces[new].middle
    poses = track.poses[track.keys[first : last + 1]]
    x, y, turn = between(poses[-1], poses[1:]).T
    cos, sin, zero = np.cos(turn), np.sin(turn), np.zeros(len(turn))
    carry = np.array([[cos, -sin, y], [sin, cos, -x], [zero, zero, zero + 1]]).transpose(2, 0, 1)
    each = np.linalg.inv([edge.information for edge in track.edges[first:last]])
    covariance = (carry @ each @ carry.mT).sum(0)
    return Edge(new - 1, new, between(poses[0], poses[-1]), np.linalg.inv(covariance), doubtful=False)
