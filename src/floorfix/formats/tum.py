"""Trajectories in the TUM RGB-D benchmark's format: `time x y z qx qy qz qw` on each line."""

from pathlib import Path

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.files import replacing


def write_trajectory(path: Path, times: Floats, poses: Floats) -> None:
    """Write (n,) seconds and (n, 3) planar poses of metres and radians."""
    half = poses[:, 2] / 2
    with replacing(path) as scratch:
        np.savetxt(
            scratch, np.c_[times, poses[:, :2], np.sin(half), np.cos(half)], "%.6f %.4f %.4f 0 0 0 %.7f %.7f"
        )
