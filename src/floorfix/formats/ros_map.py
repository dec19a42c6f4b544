"""The occupancy maps of ROS's map_server: a YAML file and the picture that it names."""

from math import degrees, isfinite, radians
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from floorfix.core.errors import FloorfixError
from floorfix.core.files import replacing
from floorfix.core.floor import FREE, UNEXPLORED, WALL, Raster
from floorfix.formats.confined import Confined
from floorfix.formats.picture import decoding, open_picture, to_raster
from floorfix.formats.text import read_text

OCCUPIED_THRESHOLD, FREE_THRESHOLD = 0.65, 0.196  # map_saver's


def read_map(path: Path, folder: Path | None = None) -> Raster:
    """Return a raster of WALL, UNEXPLORED and FREE. The picture must lie in `folder`, or beside the YAML."""
    try:
        fields = yaml.load(read_text(path), yaml.BaseLoader) or {}
        resolution, (x, y, yaw) = float(fields["resolution"]), map(float, fields["origin"])
        occupied = float(fields.get("occupied_thresh", OCCUPIED_THRESHOLD))
        free = float(fields.get("free_thresh", FREE_THRESHOLD))
        if not (resolution > 0 and isfinite(resolution + x + y + yaw) and isinstance(fields["image"], str)):
            raise ValueError("it needs an image, a resolution above 0, and an origin of three numbers")
    except KeyError as error:
        raise FloorfixError(f"{path} is not a ROS map: it has no {error.args[0]}") from error
    except (yaml.YAMLError, TypeError, ValueError, RecursionError) as error:
        raise FloorfixError(f"{path} is not a ROS map: {error}") from error
    picture = _picture(path, fields["image"], folder or path.parent)
    with decoding(str(picture)):
        image = open_picture(picture).convert("RGBA")
        total = np.asarray(image)[..., :3].sum(2, np.uint16)
    levels = _levels(fields, occupied, free)[total]
    levels[np.asarray(image.getchannel("A")) < 255] = UNEXPLORED
    return to_raster(levels, resolution, x, y, degrees(yaw))


def map_picture(path: Path) -> Path:
    """Return the picture of a map that `read_map` accepts."""
    return _picture(path, yaml.load(read_text(path), yaml.BaseLoader)["image"], path.parent)


def _picture(path: Path, name: str, folder: Path) -> Path:
    """map_saver records an absolute path, which is wrong once the two files have been moved."""
    if name.startswith("/") and (path.parent / Path(name).name).is_file():
        name = Path(name).name
    try:
        return Confined(folder)(str(path.parent.resolve() / name))
    except FloorfixError as error:
        raise FloorfixError(f"{path}: image {error}") from error


def _levels(fields: dict[str, Any], occupied: float, free: float) -> np.ndarray:
    """Return the level for each sum of red, green and blue."""
    shade = np.arange(3 * 255 + 1) / 3
    if fields.get("mode") == "raw":  # the shade is a percentage
        chance, unknown = shade / 100, shade > 100
    elif fields.get("negate") in ("1", "true", "True"):
        chance, unknown = shade / 255, shade < 0
    else:  # Nav2 saves unexplored cells in this grey, with a free_thresh that would make them free
        chance, unknown = 1 - shade / 255, shade == UNEXPLORED
    levels = np.select([unknown, chance > occupied, chance < free], [UNEXPLORED, WALL, FREE], UNEXPLORED)
    return levels.astype(np.uint8)


def write_map(path: Path, raster: Raster) -> None:
    """Write the YAML file, and its PNG picture beside it."""
    picture = path.with_suffix(".png")
    fields = {
        "image": picture.name,
        "mode": "trinary",
        "resolution": float(raster.resolution),
        "origin": [float(raster.origin_x), float(raster.origin_y), radians(raster.rotation)],
        "negate": 0,
        "occupied_thresh": OCCUPIED_THRESHOLD,
        "free_thresh": FREE_THRESHOLD,
    }
    with replacing(path) as description, replacing(picture) as image:
        image.write_bytes(raster.image)
        description.write_text(yaml.safe_dump(fields, sort_keys=False, default_flow_style=None), "utf-8")
