"""What a survey says besides its captures: floors, cameras, paths, its name and its place on Earth."""

import re
import tomllib
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor, Georeference
from floorfix.core.survey import PATH_KINDS, Camera, Link
from floorfix.formats.cells import Numbers
from floorfix.formats.picture import read_plan
from floorfix.formats.ros_map import read_map
from floorfix.formats.table import Table
from floorfix.formats.text import read_text
from floorfix.survey.folder import Folder

MAX_FLOOR = 1000
CAMERA_COLUMNS = ("device", "width", "height", "fx", "fy", "cx", "cy")


def floor_number(cell: str, floors: Mapping[int, Floor] | None = None) -> int:
    """Return the floor that a cell gives by number or by name."""
    if whole := re.fullmatch(r"([+-]?\d{1,9})([.,]0*)?", cell.replace("\u2212", "-")):
        if abs(int(whole[1])) > MAX_FLOOR:
            raise FloorfixError(f"{cell} is not from {-MAX_FLOOR} to {MAX_FLOOR}")
        return int(whole[1])
    named = [floor.number for floor in (floors or {}).values() if floor.name.casefold() == cell.casefold()]
    if len(named) > 1:
        raise FloorfixError(f"{cell!r} is the name of more than one floor")
    if not named:
        raise FloorfixError(
            f"{cell!r} is neither a whole number nor a name from floors.csv (0 is the ground)"
        )
    return named[0]


def flag_repeats(table: Table, name: str, values: list) -> None:
    first: dict[object, int] = {}
    repeats = [
        first.setdefault(value, row) != row and value not in ("", None) for row, value in enumerate(values)
    ]
    table.flag(repeats, lambda row: f"{name} {values[row]!r} is also in row {table.rows[first[values[row]]]}")


def read_floors(folder: Folder) -> dict[int, Floor]:
    table = folder.table("floors.csv", ["floor"])
    numbers = table.parse("floor", floor_number, required=True).tolist()
    flag_repeats(table, "floor", numbers)
    plans = table.parse("plan", lambda cell: read_plan(folder.file(cell), cell))
    maps = table.parse("occupancy", lambda cell: read_map(folder.file(cell), folder.path))
    resolution = table.numbers("resolution", 1e-6, 1000)
    unscaled = [bool(plan) and not cell for plan, cell in zip(plans, table.texts("resolution"))]
    table.flag(unscaled, "a plan needs its resolution, in metres per pixel")
    placing = np.nan_to_num([table.numbers(name) for name in ("origin_x", "origin_y", "rotation")]).T.tolist()
    for row, (x, y, turn) in enumerate(placing):
        if plans[row]:
            plans[row] = replace(
                plans[row], resolution=resolution.item(row), origin_x=x, origin_y=y, rotation=turn
            )
    floors = map(Floor, numbers, table.texts("name"), table.numbers("elevation").tolist(), plans, maps)
    return {floor.number: floor for floor in floors if floor.number is not None}


def read_cameras(folder: Folder) -> dict[str, Camera]:
    table = folder.table("cameras.csv", CAMERA_COLUMNS)
    devices = table.texts("device")
    flag_repeats(table, "device", devices)
    sizes = [
        np.nan_to_num(table.numbers(name, 1, required=True)).astype(int).tolist()
        for name in ("width", "height")
    ]
    focal = [table.numbers(name, 1, required=True).tolist() for name in ("fx", "fy")]
    centre = [table.numbers(name, required=True).tolist() for name in ("cx", "cy")]
    mount = [table.numbers("mount_height").tolist(), table.numbers("pitch", -90, 90).tolist()]
    distortion = table.parse("distortion", _coefficients, ())
    return {
        device: Camera(*row) for device, *row in zip(devices, *sizes, *focal, *centre, distortion, *mount)
    }


def _coefficients(cell: str) -> tuple[float, ...]:
    bare = cell.strip("[]() ")
    parts = re.split(r"[|;\s,]+" if "." in bare else r"[|;\s]+", bare)
    return tuple(map(Numbers(parts, ";"), parts))


def read_links(folder: Folder, ids: Container[str]) -> list[Link]:
    def known(cell: str) -> str:
        if cell not in ids:
            raise FloorfixError(f"{cell!r} is not an id in captures.csv")
        return cell

    def kind(cell: str) -> str:
        if cell.lower() not in PATH_KINDS:
            raise FloorfixError(f"{cell!r} is not one of {', '.join(PATH_KINDS)}")
        return cell.lower()

    table = folder.table("paths.csv", ["from", "to"])
    starts, ends = (table.parse(name, known, required=True) for name in ("from", "to"))
    return list(map(Link, starts, ends, table.parse("kind", kind, "walk")))


def read_site(folder: Folder) -> tuple[str, Georeference | None]:
    """Return the name and the georeference in `site.toml`."""
    if not (path := folder.find("site.toml")):
        return "", None
    try:
        fields = _lower_keys(tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FloorfixError(f"{path}: {error}") from error
    name, where = str(fields.get("name", "")), fields.get("georeference")
    if where is None:
        return name, None
    where = {"bearing": 0} | where if isinstance(where, dict) else {}
    for key, limit in (("lat", 90), ("lon", 180), ("bearing", 360)):
        if type(where.get(key)) not in (int, float) or not abs(where[key]) <= limit:
            raise FloorfixError(f"{path}: [georeference] needs {key}: a bare number from {-limit} to {limit}")
    return name, Georeference(float(where["lat"]), float(where["lon"]), float(where["bearing"]))


def _lower_keys(value: Any) -> Any:
    return (
        {key.lower(): _lower_keys(each) for key, each in value.items()} if isinstance(value, dict) else value
    )
