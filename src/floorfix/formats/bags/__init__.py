"""ROS 1 and ROS 2 bags: the laser, odometry, IMU, cameras and WiFi that a robot recorded."""

from pathlib import Path

SUFFIXES = (".bag", ".db3", ".mcap")


def is_bag(path: Path) -> bool:
    """A ROS 1 file, a ROS 2 folder, or a file from such a folder."""
    if path.is_dir():
        return any(file.suffix in SUFFIXES[1:] for file in path.iterdir()) or any(path.glob("*.zstd"))
    return path.name.lower().removesuffix(".active").endswith(SUFFIXES) or path.name == "metadata.yaml"
