"""A floor's plan: a ROS map, or a picture with its scale."""

from collections.abc import Mapping
from dataclasses import replace
from math import nan
from pathlib import Path

from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor, Raster
from floorfix.core.survey import Survey
from floorfix.formats.picture import read_plan
from floorfix.formats.ros_map import read_map
from floorfix.importers.options import FLOOR_OPTION, Target, number
from floorfix.survey.write import append

OPTIONS = FLOOR_OPTION | {
    "name": "the floor's name, such as B1",
    "elevation": "the floor's height in metres",
    "width": "how many metres the plan's picture spans from left to right",
    "resolution": "metres per pixel of the plan's picture, in place of width",
    "origin_x": "where the picture's lower left corner lies (default 0)",
    "origin_y": "likewise",
    "rotation": "degrees counter-clockwise about that corner (default 0)",
}
MAPS = (".yaml", ".yml")
PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".heic", ".gif", ".bmp", ".tif", ".tiff", ".pgm")
PLACING = ("origin_x", "origin_y", "rotation")


def recognises(path: Path) -> bool:
    # A ROS 2 bag is described by a metadata.yaml.
    return path.is_file() and path.suffix.lower() in MAPS + PICTURES and path.name != "metadata.yaml"


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    maps = [read_map(path) for path in sources if path.suffix.lower() in MAPS]
    pictures = [path for path in sources if path.suffix.lower() in PICTURES]
    if len(maps) > 1 or len(pictures) > 1:
        raise FloorfixError(
            "import one plan at a time, each with --set floor=NUMBER; for photos, give their folder"
        )
    if not pictures and (needless := [name for name in ("width", "resolution", *PLACING) if name in options]):
        raise FloorfixError(f"--set {needless[0]} is for a picture; a ROS map gives its own scale and origin")
    target = Target.of(output)
    floor = Floor(
        target.floor(options),
        options.get("name", ""),
        number(options, "elevation", nan),
        _scaled(pictures[0], options) if pictures else None,
        maps[0] if maps else None,
    )
    old = target.floors.get(floor.number, floor)
    pairs = (old.plan, floor.plan), (old.occupancy, floor.occupancy)
    if "floor" not in options and any(was and new and was.image != new.image for was, new in pairs):
        raise FloorfixError(
            f"floor {floor.number} has a plan already: say which this is, with --set floor=NUMBER"
        )
    append(output, Survey(floors={floor.number: floor}))


def _scaled(path: Path, options: Mapping[str, str]) -> Raster:
    plan = read_plan(path)
    if ("width" in options) == ("resolution" in options):
        raise FloorfixError(
            f"{path} is a plan of {plan.width} by {plan.height} pixels: give its scale with either "
            "--set width=METRES (from its left edge to its right) or --set resolution=METRES_PER_PIXEL"
        )
    resolution = number(options, "resolution", number(options, "width", nan, above=0) / plan.width, above=0)
    x, y, turn = (number(options, name, 0.0) for name in PLACING)
    return replace(plan, resolution=resolution, origin_x=x, origin_y=y, rotation=turn)
