"""What `--set NAME=VALUE` can say about a bag."""

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError

MOUNT = "X,Y,Z,YAW,PITCH,ROLL"

MOTION_OPTIONS = {
    "laser": "the LaserScan topic",
    "odometry": "the Odometry topic, or none",
    "imu": "the Imu topic, or none",
    "laser-mount": f"{MOUNT} on the robot, in metres and degrees, in place of tf's",
}
SIGNAL_OPTIONS = {
    "camera": "the image topics, joined by commas, or none",
    "camera-mount": f"{MOUNT} on the robot, in place of tf's; at zero angles it looks forward",
    "wifi": "the WiFi topic, or none",
    "wifi-address": "the field with an access point's address",
    "wifi-strength": "the field with its strength",
    "wifi-unit": "dbm (with or without the minus) or percent",
    "messages": "a package's folder with msg/*.msg, for a bag that does not describe its WiFi message",
}


def parse_mount(option: str, text: str) -> Floats:
    """Metres forward, left and up, then degrees. As in ROS, a positive pitch looks down."""
    from scipy.spatial.transform import RigidTransform, Rotation  # every `floorfix import` loads this file

    try:
        numbers = np.array(text.split(","), float)
        if not (3 <= len(numbers) <= 6 and np.isfinite(numbers).all()):
            raise ValueError
    except ValueError:
        raise FloorfixError(
            f"{option}={text}: expected {MOUNT} in metres and degrees, such as 0.1,0,0.3"
        ) from None
    numbers = np.pad(numbers, (0, 6 - len(numbers)))
    turn = Rotation.from_euler("ZYX", numbers[3:], degrees=True)
    return RigidTransform.from_components(numbers[:3], turn).as_matrix()
