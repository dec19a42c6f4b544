"""The order in which a laser takes its beams, which drivers misstate.

An RPLIDAR spins clockwise, yet its driver lists the beams anticlockwise with a positive delay between them.
"""

from dataclasses import replace

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.formats.lidar import LidarLog
from floorfix.slam.tracking import track

ORDERS = (1, -1, 0)  # as stated, backwards, or all at once
TRIAL = 150  # sweeps on which they are compared
MARGIN = 1.01  # how much better than the stated order another must fit


def retimed(log: LidarLog, measured: Floats) -> LidarLog:
    """Return the log with the order that fits best where the robot's turning changes most."""
    if not any(sweep.beam_delay for sweep in log.sweeps):
        return log
    turns = np.nan_to_num(measured[:, 2])
    swerving = np.convolve(abs(turns - np.roll(turns, 5)), np.ones(TRIAL), "valid")
    first = int(swerving.argmax()) if swerving.any() else len(turns) // 2
    first = max(min(first, len(turns) - TRIAL), 0)
    trial = slice(first, first + TRIAL)
    fits = [track(_ordered(log.part(trial), order), measured[trial], quiet=True).fit for order in ORDERS]
    return _ordered(log, ORDERS[np.argmax(fits)]) if max(fits) > MARGIN * fits[0] else log


def _ordered(log: LidarLog, order: int) -> LidarLog:
    return replace(log, sweeps=[sweep._replace(beam_delay=order * sweep.beam_delay) for sweep in log.sweeps])
