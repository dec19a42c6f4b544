"""A walk from the Indoor Location Competition 2.0: tab-separated sensor events, timed in milliseconds."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.core.scan import STRONGEST_DBM, WEAKEST_DBM, Scan
from floorfix.formats.readings import address_for, opted_out
from floorfix.formats.text import MEGABYTE, read_bytes

MAX_WALK_BYTES = 256 * MEGABYTE  # a minute's walk takes about 2 MB

_NUMBER = r"(-?[0-9]{1,9}(?:\.[0-9]+)?(?:E-[0-9]+)?)"
_WAYPOINT = re.compile(rf"([0-9]{{1,15}})\tTYPE_WAYPOINT\t{_NUMBER}\t{_NUMBER}\s*")
_WIFI = re.compile(rf"([0-9]{{1,15}})\tTYPE_WIFI\t(.*)\t(\S+)\t{_NUMBER}\t{_NUMBER}\t([0-9]{{1,15}})\s*")


class Walk(NamedTuple):
    about: dict[str, str]  # SiteID, SiteName, FloorName, Brand, Model and more
    waypoints: Floats  # (n, 3) seconds, x and y, in order of time
    scans: dict[float, Scan]  # by time in seconds


def is_walk(path: Path) -> bool:
    if path.suffix.lower() != ".txt" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(rb"#\s*startTime:|[0-9]\tTYPE_[A-Z]", file.read(1000)))


def read_walk(path: Path) -> Walk:
    about: dict[str, str] = {}
    waypoints, readings = [], defaultdict(list)
    # Networks' names are whatever bytes their owners chose.
    for row, line in enumerate(read_bytes(path, MAX_WALK_BYTES).splitlines(), 1):
        if line.startswith(b"#"):
            about = dict(re.findall(r"\t(\w+):([^\t]*?) *(?=\t|$)", line.decode(errors="replace"))) | about
        elif b"\tTYPE_WAYPOINT" in line or b"\tTYPE_WIFI" in line:
            text = line.decode(errors="replace")
            if point := _WAYPOINT.fullmatch(text):
                waypoints.append((int(point[1]) / 1000, float(point[2]), float(point[3])))
            elif not (wifi := _WIFI.fullmatch(text)):
                raise FloorfixError(f"{path}, row {row}: this is not a whole waypoint or WiFi reading")
            elif not opted_out(wifi[2]) and WEAKEST_DBM <= (rssi := float(wifi[4])) <= STRONGEST_DBM:
                age = max(int(wifi[1]) - int(wifi[6]), 0) / 1000
                readings[int(wifi[1]) / 1000].append((address_for(wifi[3]), rssi, age, float(wifi[5])))
    scans = {}
    for time, rows in sorted(readings.items()):
        addresses, *values = zip(*rows)
        scans[time] = Scan(np.array(addresses, np.int64), *np.array(values, np.float32))
    return Walk(about, np.reshape(sorted(waypoints), (-1, 3)), scans)
