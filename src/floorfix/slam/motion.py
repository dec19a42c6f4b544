"""What the wheels and the gyro say about each step, and how far to believe them."""

import numpy as np

from floorfix.core.arrays import Floats, Mask
from floorfix.formats.lidar import LidarLog
from floorfix.slam.poses import between, position, wrap

# A step's error, in metres or radians: a floor, and shares of the distance and of the turn.
LEAST_ERROR, SLIP, SKID = 0.01, 0.1, 0.2
UNMEASURED = 0.05  # added where the last step is all there is to go by
WANDER = 0.5  # added for each second that nothing at all was measured
TOP_SPEED, JUMP = 5.0, 1.0  # metres a second, and metres: a step beyond both is the odometry being reset
STRIDE = 5  # sweeps over which steps are summed to compare them, which evens out jitter in their stamps
AGREEMENT = 0.5  # 1 is the same motion, 0 an unrelated one and -1 its opposite


def measured_steps(log: LidarLog) -> Floats:
    """The (sweeps, 3) motion that led to each sweep; NaN where neither wheels nor gyro say."""
    steps = between(log.odometry[:-1], log.odometry[1:])
    steps[abs(position(steps)) > JUMP + TOP_SPEED * np.maximum(np.diff(log.times), log.period)] = np.nan
    turns = wrap(np.diff(log.gyro))
    steps[:, 2] = np.where(np.isnan(turns), steps[:, 2], turns)
    return np.r_[np.zeros((1, 3)), steps]


def uncertainty(step: Floats, blind: Mask, unseen: float) -> Floats:
    """The (3,) standard deviations of an expected step, which follows `unseen` seconds without a sweep."""
    distance, turn = np.hypot(step[0], step[1]), abs(step[2])
    slip = SLIP * (distance + turn / 2)
    wheels = np.array([slip, slip, SKID * (turn + distance / 2)])
    return LEAST_ERROR + wheels + blind * (UNMEASURED + WANDER * max(unseen, 0))


def contradicted(measured: Floats, poses: Floats) -> Mask:
    """Which of x, y and turn the laser's (sweeps, 3) poses belie: dead wheels, say, or a wrong mount."""
    steps = np.where(np.isnan(measured[1:]), np.nan, [measured[1:], between(poses[:-1], poses[1:])])
    said, seen = np.add.reduceat(np.nan_to_num(steps), np.arange(0, len(poses) - 1, STRIDE), axis=1)
    # The floor keeps a robot that barely moved from being judged on noise.
    common, total = 2 * (said * seen).sum(0) + 0.1, (said**2 + seen**2).sum(0) + 0.1
    shifts = common[:2].sum() < AGREEMENT * total[:2].sum()
    return np.array([shifts, shifts, common[2] < AGREEMENT * total[2]])
