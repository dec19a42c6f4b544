"""Where the robot was at any moment of a drive."""

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.formats.bags.clock import GAP
from floorfix.formats.bags.robot import Robot
from floorfix.slam.height import ground
from floorfix.slam.mapping import Drive
from floorfix.slam.poses import between, blend, compose


class Timeline:
    def __init__(self, robot: Robot, drive: Drive) -> None:
        self._times, order = np.unique(robot.times, return_index=True)
        self._poses, self._robot = drive.poses[order], robot
        self._wheels = not np.isnan(drive.steps[1:, 0]).all()
        tilt = robot.tilt(self._times)
        self._heights, ramp = ground(self._poses, tilt[:, 0])
        # Off the ramps, tilt is only how the IMU sits and how the robot brakes.
        level = np.median(np.nan_to_num(tilt[~ramp]), axis=0) if not ramp.all() else 0
        self._tilt = np.nan_to_num(tilt - level) * ramp[:, None]

    def pose(self, times: Floats) -> Floats:
        """The (n, 3) poses between the sweeps on either side, along the wheels' path; NaN if unknown."""
        after = np.searchsorted(self._times, times).clip(0, len(self._times) - 1)
        before = np.maximum(after - 1, 0)
        span = self._times[after] - self._times[before]
        share = ((times - self._times[before]) / np.maximum(span, 1e-9)).clip(0, 1)
        inside = abs(times - times.clip(self._times[0], self._times[-1])) < self._robot.lidar.period / 2
        straight = blend(self._poses[before], self._poses[after], share)
        straight[~inside | (span > GAP)] = np.nan
        if not self._wheels:
            return straight
        odometry = self._robot.odometry
        ends = [
            compose(self._poses[at], between(odometry(self._times[at]), odometry(times)))
            for at in (before, after)
        ]
        driven = blend(ends[0], ends[1], share)
        # The two ends disagree when the odometry was reset between them.
        sound = np.hypot(*(ends[0] - ends[1]).T[:2]) < 1
        sound &= abs(times - times.clip(self._times[0], self._times[-1])) < GAP
        return np.where(sound[:, None], driven, straight)

    def height(self, times: Floats) -> Floats:
        """Metres of the ground above that at the start."""
        return np.interp(times, self._times, self._heights)

    def offset(self, mount: Floats, time: float) -> Floats:
        """Metres forward and left of the pose, of what has this (4, 4) mount. On a ramp it leans downhill."""
        after = int(np.searchsorted(self._times, time))
        tilt = self._tilt[max(after - 2, 0) : after + 2]
        return mount[:2, 3] - np.sin(tilt.mean(0)) * (mount[2, 3] - self._robot.lidar.mount[2, 3])
