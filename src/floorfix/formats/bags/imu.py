"""An IMU's messages as the robot's heading and its tilt."""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from floorfix.core.arrays import Floats
from floorfix.formats.bags.bag import Message
from floorfix.formats.bags.frames import xyz, xyzw


def sample(message: Message) -> tuple[float, ...]:
    """When it was recorded and stamped, then the attitude, the rates of turn and the acceleration."""
    imu = message.body
    # A covariance that starts with -1 marks a reading that this IMU does not have.
    attitude = xyzw(imu.orientation) if imu.orientation_covariance[0] != -1 else (0, 0, 0, 0)
    return (
        message.recorded,
        message.stamp,
        *attitude,
        *xyz(imu.angular_velocity),
        *xyz(imu.linear_acceleration),
    )


def heading_and_tilt(times: Floats, readings: Floats, mount: Floats | None) -> tuple[Floats, Floats]:
    """From (n, 10) readings in time order: the (n,) heading, and (n, 2) how far nose and left side are up.

    All are radians, and NaN where unknown.
    """
    attitude, rates, acceleration = np.split(readings, [4, 7], axis=1)
    heading = np.full(len(times), np.nan)
    up = acceleration  # which at rest is the floor's push against gravity
    if attitude.any(1).all() and np.ptp(attitude, axis=0).any():
        rotation = Rotation.from_quat(attitude)
        up = rotation.inv().apply([0, 0, 1])
        heading = np.r_[0, (rotation[1:] * rotation[:-1].inv()).as_rotvec()[:, 2].cumsum()]
    vertical = np.median(up, axis=0) if mount is None else mount[2, :3]
    vertical = vertical / np.linalg.norm(vertical) if vertical.any() else np.array([0, 0, 1])
    if rates.any():  # preferred, because a compass behind the attitude swings near steel
        heading = cumulative_trapezoid(rates @ vertical, times, initial=0)
    forward, left = np.eye(3)[:2] if mount is None else mount[:2, :3]
    tilt = np.arctan2(up @ np.c_[forward, left], up @ vertical[:, None])
    oriented = up.any(1) & (mount is not None or vertical[2] > 0.9)
    return heading, np.where(np.reshape(oriented, (-1, 1)), tilt, np.nan)
