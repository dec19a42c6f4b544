from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def run(
    map_file: Annotated[Path, Argument(metavar="MAP", help="A ROS map's YAML file.")],
    output: Annotated[Path, Option("--output", "-o", help="The CSV file; a PNG goes beside it.")] = Path(
        "route.csv"
    ),
    spacing: Annotated[float, Option(help="Metres between reference points.")] = 1.5,
    clearance: Annotated[float, Option(help="Metres to keep from walls: the robot's radius.")] = 0.25,
    start: Annotated[tuple[float, float] | None, Option(metavar="X Y", help="Where the robot is.")] = None,
) -> None:
    """Lay reference points on a map's free space, and plan an S-shaped route through them all."""
    from floorfix.formats.ros_map import read_map
    from floorfix.slam.plan import plan_route, write_route

    occupancy = read_map(map_file)
    route = plan_route(occupancy, spacing, clearance, start)
    table, picture = write_route(output, route, occupancy)
    print(f"{len(route.stops)} reference points on a route of {route.length:.0f} m: {table}, {picture}")
