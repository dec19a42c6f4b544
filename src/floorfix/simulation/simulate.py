"""Write a simulated building's survey and queries."""

from pathlib import Path

from floorfix.core.errors import FloorfixError
from floorfix.core.survey import Survey
from floorfix.simulation.building import Building
from floorfix.survey.write import append


def simulate(building: Building, folder: Path) -> None:
    """Fill a new or empty folder with `survey` and `queries`."""
    if folder.exists() and any(folder.iterdir()):
        raise FloorfixError(f"{folder} is not empty; name a new folder")
    append(folder / "survey", building.survey())
    append(folder / "queries", Survey(building.queries()))
