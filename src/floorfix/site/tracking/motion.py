"""How far a walker may have gone since the last capture, from odometry, from the time, or from habit."""

from cmath import isnan
from math import exp, nan

from floorfix.core.belief import Belief
from floorfix.core.capture import Capture
from floorfix.core.estimate import estimate
from floorfix.site.tracking.filter import Step
from floorfix.site.tracking.memory import Walk

FIRST_PACE = 0.8  # metres a second, or a capture, until the walk shows its own
SLOWEST, FASTEST = 0.1, 2.0  # metres a second
HABIT = 0.05  # the share of the pace that the latest step decides
STRAIGHT = 10.0  # metres that a walker keeps a direction for, about
WOBBLE = 0.35  # the share of a step that the velocity does not explain
SLIP, DRIFT = 0.05, 0.02  # of odometry: in metres, and in radians, over one metre
SCAN_LAG, LAG_SHARE = 3.5, 0.8  # seconds, and the most that this may be of the time between scans
LONGEST_GAP = 3600.0  # seconds: by then the walker could be anywhere


def next_step(walk: Walk, query: Capture) -> Step:
    if query.odometry and not isnan(driven := complex(*query.odometry[:2]) - walk.odometry):
        way = abs(driven) + 0.01
        return Step(driven, SLIP**2 * (way + way**2), 1.0, DRIFT**2 * way, 0.5, driven=True)
    pace, taken = FIRST_PACE if isnan(walk.pace) else walk.pace, _taken(walk, query)
    keeps, wandering = exp(-pace * taken / STRAIGHT), pace**2 / 2
    drive = (1 - keeps) * STRAIGHT / pace
    unexplained = (WOBBLE**2 + (1 - keeps) ** 2 / 2) * (pace * taken) ** 2
    return Step(drive, unexplained + 1e-4, keeps, wandering * (1 - keeps**2), wandering, driven=False)


def scan_lag(walk: Walk, query: Capture) -> float:
    """A scan takes seconds, and is stamped at its end. Return its age as a share of the step.

    Readings that state their age need no such guess: the stale ones already count less.
    """
    return (
        0.0
        if query.photos or not query.scan or query.scan.age is not None
        else min(LAG_SHARE, SCAN_LAG / (_taken(walk, query) + 1e-9))
    )


def observed(walk: Walk, query: Capture, belief: Belief, driven: bool) -> Walk:
    """Learn the pace from how far single fixes move. Their noise only makes it cautious."""
    seen = complex(*estimate(belief)[1:3]) if len(belief) and not belief.reason else complex(nan)
    pace = FIRST_PACE if isnan(walk.pace) else walk.pace
    if not isnan(moved := abs(seen - walk.seen)) and (taken := _taken(walk, query)):
        pace = max(pace + HABIT * (min(moved / taken, 3 * pace) - pace), SLOWEST)
    odometry = complex(*query.odometry[:2]) if query.odometry else complex(nan)
    return Walk(query.time, odometry, seen, pace if isnan(query.time) else min(pace, FASTEST), driven)


def _taken(walk: Walk, query: Capture) -> float:
    """Seconds since the last capture; without times, each capture is one step."""
    return 1.0 if isnan(taken := abs(query.time - walk.time)) else min(taken, LONGEST_GAP)
