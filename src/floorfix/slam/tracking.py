"""Local SLAM: each sweep is matched to a submap of the keyframes just before it."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.progress import progress
from floorfix.formats.lidar import LidarLog
from floorfix.slam.graph import Edge
from floorfix.slam.motion import uncertainty
from floorfix.slam.occupancy import cast
from floorfix.slam.outline import Outline, outline
from floorfix.slam.poses import between, compose, position
from floorfix.slam.search import RESOLUTION, Searcher
from floorfix.slam.submap import Match, Submap

KEY_DISTANCE, KEY_TURN = 0.25, 0.2  # metres and radians from one keyframe to the next
KEY_FIT = 0.3  # a sweep that fits less shows something new, so it is a keyframe too
SUBMAP_KEYS = 20  # a submap holds from one to two times this many keyframes
LOST = 0.6  # a sweep that fits this much worse than the last few is searched for
FOUND = 1.3  # and is moved if it fits this much better there
LEAP = 0.3  # metres of doubt about one step, as after a gap, that matching alone cannot bridge
WINDOW = (0.5, 0.8), (10.0, np.pi)  # metres and radians: the least and the most that is searched
LEAST_SCORE = 0.3


class Track(NamedTuple):
    poses: Floats  # (sweeps, 3)
    keys: Ints  # (keyframes,) which sweeps they are
    outlines: list[Outline]  # of the keyframes
    edges: list[Edge]  # from each keyframe to the next
    breaks: list[int]  # the keyframes that the laser could not tie to those before them
    laser: complex  # where it is on the robot


def track(log: LidarLog, measured: Floats) -> Track:
    """`measured` is the (sweeps, 3) motion that led to each sweep; where it is NaN, the last is kept up."""
    period = log.period
    unseen = np.diff(log.times, prepend=log.times[0]) - period
    poses = np.tile(log.start, (len(log.sweeps), 1))
    local = _LocalMap(log.laser)
    keys: list[int] = []
    edges: list[Edge] = []
    breaks: list[int] = []
    step, variance, usual = np.zeros(3), np.zeros(3), 0.0
    for index, sweep in enumerate(progress(log.sweeps, "Tracking")):
        blind = np.isnan(measured[index])
        expected = np.where(blind, step, measured[index])
        spread = uncertainty(expected, blind, unseen[index])
        leap = spread[0] > LEAP
        seen = outline(sweep, log.mount, (step if unseen[index] > period else expected) / period)
        guess = compose(poses[index - 1], expected)
        match = local.submap.match(seen, guess, spread**-2)
        if keys and (leap or match.fit < LOST * usual):
            again = local.search(seen, guess, spread)
            match = again if again and (leap or again.fit > FOUND * match.fit) else match
            if leap and not again:
                match = Match(guess, np.zeros((3, 3)), 0.0)
                local.forget()
                breaks.append(len(keys))
        poses[index] = match.pose
        usual += 0.3 * (match.fit - usual)
        variance += spread**2
        step = step if leap or unseen[index] > 5 * period else between(poses[index - 1], match.pose)
        moved = between(poses[keys[-1] if keys else 0], match.pose)
        if abs(position(moved)) > KEY_DISTANCE or abs(moved[2]) > KEY_TURN or match.fit < KEY_FIT:
            if keys:
                information = match.information + np.diag(1 / variance)
                edges.append(Edge(len(keys) - 1, len(keys), moved, information, doubtful=False))
            keys.append(index)
            local.add(seen, match.pose)
            variance = np.zeros(3)
    return Track(poses, np.array(keys), local.outlines, edges, breaks, log.laser)


class _LocalMap:
    """Every keyframe's outline, and a submap of the latest."""

    def __init__(self, laser: complex) -> None:
        self.laser, self.submap = laser, Submap()
        self.outlines: list[Outline] = []
        self._recent: list[tuple[Outline, Floats]] = []

    def forget(self) -> None:
        self.submap, self._recent = Submap(), []

    def add(self, seen: Outline, pose: Floats) -> None:
        self.outlines.append(seen)
        if not len(seen.points):  # a covered laser must not push the walls out of memory
            return
        self._recent.append((seen, pose))
        self.submap.add(seen.moved(pose))
        if len(self._recent) == 2 * SUBMAP_KEYS:
            del self._recent[:SUBMAP_KEYS]
            self.submap = Submap(*(each.moved(at) for each, at in self._recent))

    def search(self, seen: Outline, guess: Floats, spread: Floats) -> Match | None:
        if not self._recent:
            return None
        outlines, poses = zip(*self._recent[-SUBMAP_KEYS:])
        searcher = Searcher(cast(outlines, np.array(poses), self.laser, RESOLUTION))
        metres, radians = np.clip(3 * spread[1:], *WINDOW)
        found = searcher.find(seen.points, guess, metres, radians, LEAST_SCORE)
        if not found or (spread[0] > LEAP and not found.certain):
            return None
        return self.submap.match(seen, found.pose, spread**-2)
