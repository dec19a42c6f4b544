"""Graph SLAM from end to end: track, close loops, refine."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.progress import log
from floorfix.formats.lidar import LidarLog
from floorfix.formats.ros_map import write_map
from floorfix.formats.tum import write_trajectory
from floorfix.slam.drawing import draw_path
from floorfix.slam.graph import Edge, optimise
from floorfix.slam.loops import close_loops
from floorfix.slam.motion import contradicted, measured_steps
from floorfix.slam.occupancy import Grid, cast
from floorfix.slam.pieces import Piece, cut, keyframes
from floorfix.slam.poses import between, blend, compose, inverse, position
from floorfix.slam.refine import overlaps
from floorfix.slam.timing import retimed
from floorfix.slam.tracking import Track, track

MAP_RESOLUTION = 0.05  # metres, as is usual in ROS
POLISH = 4  # Gauss-Newton steps from poses that are nearly right


@dataclass(frozen=True, slots=True)
class Drive:
    """A log, solved."""

    times: Floats  # (sweeps,) seconds, as stamped
    steps: Floats  # (sweeps, 3) the measured motion that was believed; NaN elsewhere
    track: Track
    pieces: list[Piece]
    edges: list[Edge]  # between keyframes
    keyframes: Floats  # (keyframes, 3) their poses

    @property
    def poses(self) -> Floats:
        """The robot's (sweeps, 3) poses: tracking's, bent to pass through the keyframes'."""
        keys, tracked = self.track.keys, self.track.poses
        along = np.interp(np.arange(len(tracked)), keys, np.arange(len(keys)))
        before = along.astype(int)
        after = np.where(np.isin(before + 1, self.track.breaks), before, np.ceil(along).astype(int))
        ends = (compose(self.keyframes[key], between(tracked[keys[key]], tracked)) for key in (before, after))
        return blend(next(ends), next(ends), along - before)

    @property
    def length(self) -> float:
        return float(abs(np.diff(position(self.keyframes))).sum())

    def moved(self, pose: Floats) -> Self:
        return replace(self, keyframes=compose(pose, self.keyframes))

    def starting_at(self, pose: Floats) -> Self:
        return self.moved(compose(pose, inverse(self.keyframes[0])))

    def grid(self, resolution: float = MAP_RESOLUTION, keys: slice = slice(None)) -> Grid:
        return cast(self.track.outlines[keys], self.keyframes[keys], self.track.laser, resolution)


def map_log(lidar: LidarLog) -> Drive:
    """Find the robot's path. It starts where the odometry does, or else at the origin."""
    steps = measured_steps(lidar)
    lidar = retimed(lidar, steps)
    tracked = track(lidar, steps)
    if (wrong := contradicted(steps, tracked.poses)).any():
        log.warning("%s: the laser contradicts the odometry or the IMU, so they are set aside", lidar.name)
        steps[:, wrong] = np.nan
        tracked = track(lidar, steps)
    pieces = cut(tracked)
    if not any(len(piece.walls) for piece in pieces):
        raise FloorfixError(
            f"{lidar.name}: the laser saw no walls: its ranges are all zero, infinite or stray"
        )
    poses = keyframes(pieces, close_loops(tracked, pieces))
    edges = tracked.edges + overlaps(tracked, poses)
    drive = Drive(lidar.times, steps, tracked, pieces, edges, optimise(poses, edges, POLISH))
    return drive.starting_at(lidar.start)


def write_drive(folder: Path, drive: Drive) -> None:
    """Write `trajectory.tum`, `map.yaml` with `map.png`, and the picture `path.png`."""
    poses, occupancy = drive.poses, drive.grid().raster()
    write_trajectory(folder / "trajectory.tum", drive.times, poses)
    write_map(folder / "map.yaml", occupancy)
    draw_path(folder / "path.png", occupancy, poses[:, :2])
