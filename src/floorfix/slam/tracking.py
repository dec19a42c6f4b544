"""Local SLAM: each sweep is matched to a submap of the keyframes just before it."""

from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats, Ints
from floorfix.core.progress import progress
from floorfix.formats.lidar import LidarLog, Sweep
from floorfix.slam.graph import Edge
from floorfix.slam.motion import uncertainty
from floorfix.slam.occupancy import cast
from floorfix.slam.outline import Outline, outline
from floorfix.slam.poses import between, compose
from floorfix.slam.search import RESOLUTION, Searcher
from floorfix.slam.submap import Match, Submap

KEY_DISTANCE, KEY_TURN = 0.25, 0.2  # metres and radians from one keyframe to the next
KEY_FIT = 0.3  # a sweep that fits less shows something new, so it is a keyframe too
SUBMAP_KEYS = 20  # a submap holds from one to two times this many keyframes
ODD = 0.02  # metres or radians by which a measured step must differ from the last to be doubted
DOUBTED, LOST = 0.97, 0.6  # of the usual fit: below these, the last step is tried too, and then a search
BETTER, FOUND = 1.05, 1.3  # how much better each of those must fit to be taken
CHANCE = 4  # points that a wrong pose may gain by luck, which is much of a sparse sweep
GAP = 5  # missing sweeps, after which the last step says nothing of the next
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
    fit: float  # the mean share of a sweep that lay on the submap


def track(log: LidarLog, measured: Floats, quiet: bool = False) -> Track:
    """`measured` is the (sweeps, 3) motion that led to each sweep; where it is NaN, the last is kept up."""
    tracker = _Tracker(log)
    unseen = np.diff(log.times, prepend=log.times[0]) - tracker.period
    sweeps = log.sweeps if quiet else progress(log.sweeps, "Tracking")
    for sweep, step, seconds in zip(sweeps, measured, unseen.tolist()):
        tracker.follow(sweep, step, seconds)
    poses, keys = np.array(tracker.poses), np.array(tracker.keys)
    return Track(
        poses, keys, tracker.outlines, tracker.edges, tracker.breaks, log.laser, tracker.fit / len(poses)
    )


class _Tracker:
    def __init__(self, log: LidarLog) -> None:
        self.log, self.period = log, log.period
        self.poses: list[Floats] = []
        self.keys: list[int] = []
        self.outlines: list[Outline] = []
        self.edges: list[Edge] = []
        self.breaks: list[int] = []
        self._recent: list[tuple[Outline, Floats]] = []  # the keyframes in the submap
        self._submap = Submap()
        self._pose = self._key_pose = log.start
        self._step: Floats = np.zeros(3)  # the last one
        self._variance = np.zeros(3)  # of the steps since the keyframe
        self.fit = 0.0  # summed
        self._usual = 0.0  # how well the last few sweeps fitted

    def follow(self, sweep: Sweep, measured: Floats, unseen: float) -> None:
        blind, gap = np.isnan(measured), unseen > GAP * self.period
        expected = np.where(blind, self._step, measured)
        spread = uncertainty(expected, blind, unseen)
        guess, leap = compose(self._pose, expected), spread[0] > LEAP
        seen = outline(sweep, self.log.mount, (self._step if gap else expected) / self.period)
        match = self._submap.match(seen, guess, spread**-2)
        if leap or match.fit < DOUBTED * self._usual:
            loose = np.maximum(spread, uncertainty(self._step, np.ones(3, bool), 0))
            chance = CHANCE / max(len(seen.points), 1)
            # Wheels slip, and their readings stall and then catch up.
            if not gap and abs(expected - self._step).max() > ODD:
                coasting = outline(sweep, self.log.mount, self._step / self.period)
                rival = self._submap.match(coasting, compose(self._pose, self._step), loose**-2)
                if rival.fit > BETTER * match.fit + chance:
                    seen, match, spread = coasting, rival, loose
            if leap or match.fit < LOST * self._usual:
                found = self._search(seen, guess, loose)
                if found and found.fit > (BETTER if leap else FOUND) * match.fit + chance:
                    match, spread = found, loose
        if leap and match.fit < LOST * self._usual:
            match, self._submap, self._recent = Match(guess, np.zeros((3, 3)), 0.0), Submap(), []
            self.breaks.append(len(self.keys))
        elif not gap:
            self._step = between(self._pose, match.pose)
        self._accept(seen, match, spread)

    def _search(self, seen: Outline, guess: Floats, spread: Floats) -> Match | None:
        if not self._recent:
            return None
        outlines, poses = zip(*self._recent[-SUBMAP_KEYS:])
        searcher = Searcher(cast(outlines, np.array(poses), self.log.laser, RESOLUTION))
        metres, radians = np.clip(3 * spread[1:], *WINDOW)
        found = searcher.find(seen.points, guess, metres, radians, LEAST_SCORE)
        if not found or (spread[0] > LEAP and not found.certain):
            return None
        return self._submap.match(seen, found.pose, spread**-2)

    def _accept(self, seen: Outline, match: Match, spread: Floats) -> None:
        self._pose = match.pose
        self.poses.append(match.pose)
        self._usual += 0.3 * (match.fit - self._usual)
        self.fit += match.fit
        self._variance += spread**2
        x, y, turn = (match.pose - self._key_pose).tolist()
        if abs(complex(x, y)) > KEY_DISTANCE or abs(turn) > KEY_TURN or match.fit < KEY_FIT:
            self._add_keyframe(seen, match)

    def _add_keyframe(self, seen: Outline, match: Match) -> None:
        if count := len(self.keys):
            information = match.information + np.diag(1 / self._variance)
            self.edges.append(Edge(count - 1, count, between(self._key_pose, match.pose), information, False))
        self._key_pose, self._variance = match.pose, np.zeros(3)
        self.keys.append(len(self.poses) - 1)
        self.outlines.append(seen)
        if len(seen.points):  # a covered laser must not push the walls out of the submap
            self._recent.append((seen, match.pose))
            self._submap.add(seen.moved(match.pose))
        if len(self._recent) == 2 * SUBMAP_KEYS:
            del self._recent[:SUBMAP_KEYS]
            self._submap = Submap(*(each.moved(pose) for each, pose in self._recent))
