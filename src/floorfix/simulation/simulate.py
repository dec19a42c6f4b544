"""Write a simulated building's survey and queries."""

from pathlib import Path

from floorfix.core.errors import FloorfixError
from floorfix.core.progress import progress
from floorfix.core.survey import Survey
from floorfix.formats.tum import write_trajectory
from floorfix.simulation.bags import write_bag
from floorfix.simulation.building import Building
from floorfix.simulation.robot import LIDAR_RATE, Drive
from floorfix.simulation.walk import walk
from floorfix.survey.write import append


def simulate(building: Building, folder: Path, *, bags: bool = False) -> None:
    """Fill a new folder with `queries`, a `walk`, and a `survey` or else a robot's `bags` and `truth`."""
    refuse_if_used(folder)
    if bags:
        for floor in progress(range(building.design.floors), "Driving floors"):
            _record(Drive(building, floor), folder)
    else:
        append(folder / "survey", building.survey())
    append(folder / "queries", Survey(building.queries()))
    append(folder / "walk", Survey(walk(building)))


def refuse_if_used(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise FloorfixError(f"{folder} is not empty; name a new folder")


def _record(drive: Drive, folder: Path) -> None:
    name, times = f"floor-{drive.storey.number}", drive.ticks(LIDAR_RATE)
    write_bag(folder / "bags" / name, drive)
    write_trajectory(folder / "truth" / f"{name}.tum", times, drive.poses(times))
