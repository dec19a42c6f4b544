from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from floorfix.cli import options


def run(
    log: Annotated[list[Path], Argument(help="A CARMEN log, a ROS bag, or the parts of a split bag.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the trajectory and the map.")],
    set_: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="laser, odometry or imu=TOPIC; laser-mount=X,Y,Z,YAW."),
    ] = None,
) -> None:
    """Map a floor from a robot's lidar log, and find the robot's path."""
    from floorfix.slam.logs import read_log
    from floorfix.slam.mapping import map_log, write_drive

    drive = map_log(read_log(*log, options=options.named_values(set_)))
    write_drive(output, drive)
    print(f"{len(drive.times)} scans along {drive.length:.0f} m: see {output / 'path.png'}")
