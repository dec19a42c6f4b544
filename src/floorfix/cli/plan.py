from pathlib import Path
from typing import Annotated

from typer import Argument, Option

ROUTE = Path("route.csv")


def run(
    map_file: Annotated[
        Path, Argument(metavar="MAP", help="A ROS map's YAML file, or the folder from `slam`.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The CSV file; a PNG goes beside it.")] = ROUTE,
    spacing: Annotated[float, Option(help="Metres between reference points.")] = 1.5,
    clearance: Annotated[float, Option(help="Metres to keep from walls: the robot's radius.")] = 0.25,
    start: Annotated[tuple[float, float] | None, Option(metavar="X Y", help="Where the robot is.")] = None,
) -> None:
    """Lay reference points on a map's free space, and plan an S-shaped route through them all."""
    from floorfix.core.files import refuse_to_replace
    from floorfix.formats.ros_map import map_picture, read_map
    from floorfix.slam.plan import plan_route, route_files, write_route
    from floorfix.survey.folder import refuse_survey_file

    map_file = map_file / "map.yaml" if map_file.is_dir() else map_file
    occupancy, (table, picture) = read_map(map_file), route_files(output)
    refuse_to_replace(picture, [map_picture(map_file)])
    refuse_survey_file(table)
    route = plan_route(occupancy, spacing, clearance, start)
    write_route(table, picture, route, occupancy)
    print(f"{len(route.stops)} reference points on a route of {route.length:.0f} m: {table}, {picture}")
