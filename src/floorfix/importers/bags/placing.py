"""Which floor a drive was on, and where it lies in the site's frame."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats
from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Raster
from floorfix.core.progress import log
from floorfix.core.scan import Scan
from floorfix.core.survey import Survey
from floorfix.slam.mapping import Drive
from floorfix.slam.occupancy import Grid
from floorfix.slam.poses import compose, position, wrap
from floorfix.slam.relocalise import find, relocalise, updated
from floorfix.slam.walls import Walls

# A drive's change is how many of its walls stand in the map's free space, for each that lies on a wall.
UNCHANGED = 0.01  # up to this, it is of that floor
REARRANGED = 0.15  # it is if the WiFi agrees
RENOVATED = 0.5  # it is if the user says so
SAME_START = 3.0  # metres: drives tend to start at the lift, which decides between the turns of a symmetry
SAME_SPOT, SAME_RADIO = 2.0, 10.0  # metres, and the dB within which two scans there agree; a floor takes more
LOUDEST, UNHEARD = 5, -90  # how many access points are compared, and the dBm of a missing one
STILL = np.full(3, 1e12)  # inverse variances that hold a match where it is

WHERE = "say where the robot started with --set start=X,Y,DEGREES"
WHICH = "say which floor it is, old or new, with --set floor=N"


class Placed(NamedTuple):
    floor: int
    drive: Drive
    occupancy: Raster
    change: float = 0.0


def place_drive(name: str, drive: Drive, site: Survey, floor: int | None, start: Floats | None) -> Placed:
    """What is not given of floor and start must follow plainly from the maps."""
    maps = {number: each.occupancy for number, each in site.floors.items() if each.occupancy}
    walls = cache(lambda number: Walls(Grid.of(maps[number])))
    if floor is None and not maps:
        raise FloorfixError(f"{name}: the survey has no robot's map to find it in; {WHICH}, and {WHERE}")
    if floor is None:
        floor, pose = _recognise(name, drive, {number: walls(number) for number in maps})
        drive = drive.moved(pose)
    elif start is None and maps:
        nearest = min(maps, key=lambda number: abs(number - floor))
        drive = drive.moved(_align(name, drive, site, nearest, walls(nearest)))
    elif start is None and (site.captures or any(each.plan for each in site.floors.values())):
        raise FloorfixError(f"{name}: the survey has no robot's map to align it with; {WHERE}")
    drive = drive if start is None else drive.starting_at(start)
    if floor not in maps:
        return Placed(floor, drive, drive.grid().raster())
    known = walls(floor)
    drive = relocalise(drive, known)
    seen = Walls(drive.grid()).outline
    change = known.in_the_open(seen.points) / max(known.submap.match(seen, np.zeros(3), STILL).fit, 0.1)
    if change > RENOVATED:
        raise FloorfixError(f"{name} does not fit the map of floor {floor}; {WHICH}, or {WHERE}")
    return Placed(floor, drive, updated(known, drive).raster(), change)


def _recognise(name: str, drive: Drive, maps: Mapping[int, Walls]) -> tuple[int, Floats]:
    found = find(drive, maps)
    if len(found) != 1 or found[0].alignment.clash > REARRANGED * found[0].alignment.fit:
        raise FloorfixError(f"{name} is not plainly on one of the survey's mapped floors; {WHICH}")
    return found[0].floor, found[0].alignment.pose


def _align(name: str, drive: Drive, site: Survey, floor: int, known: Walls) -> Floats:
    if not (found := [each.alignment for each in find(drive, {floor: known})]):
        raise FloorfixError(f"{name} has too few walls in common with floor {floor} to be aligned; {WHERE}")
    starts = compose(np.array([each.pose for each in found]), drive.keyframes[0])
    if found[1:]:
        first = next((complex(each.x, each.y) for each in site.captures if each.floor == floor), np.inf)
        found = list(compress(found, abs(position(starts) - first) < SAME_START))
    if len(found) != 1:
        places = " or ".join(map(spell, starts[:4]))
        raise FloorfixError(
            f"{name} fits the map of floor {floor} in several ways; {WHERE}, perhaps {places}"
        )
    log.info("%s: aligned with floor %d, where %.0f%% of its walls are too", name, floor, 100 * found[0].fit)
    return found[0].pose


def spell(pose: Floats) -> str:
    return f"{pose[0]:z.2f},{pose[1]:z.2f},{np.degrees(wrap(pose[2])):z.1f}"


def confirm_floor(name: str, placed: Placed, new: Sequence[Capture], old: Sequence[Capture]) -> None:
    """Floors often share their walls, but not what is heard on them. So WiFi must bear out a guess."""
    ours, theirs = ([(c, c.scan) for c in each if c.scan and c.floor == placed.floor] for each in (new, old))
    pairs = []
    if ours and theirs:
        distance, nearest = KDTree([(c.x, c.y) for c, _ in theirs]).query([(c.x, c.y) for c, _ in ours])
        pairs = [(ours[at][1], theirs[nearest[at]][1]) for at in np.flatnonzero(distance < SAME_SPOT)]
    if pairs and np.median([_difference(*pair) for pair in pairs]) > SAME_RADIO:
        raise FloorfixError(f"{name} has the walls of floor {placed.floor}, but hears other WiFi; {WHICH}")
    if not pairs and placed.change > UNCHANGED:
        raise FloorfixError(f"{name} is on floor {placed.floor} or on one much like it; {WHICH}")
    log.info("%s: a later drive on floor %d", name, placed.floor)


def _difference(*scans: Scan) -> float:
    first, second = (dict(zip(scan.address.tolist(), scan.rssi.tolist())) for scan in scans)
    loudest = {
        address for scan in scans for address in scan.address[np.argsort(-scan.rssi)[:LOUDEST]].tolist()
    }
    return float(np.mean([abs(first.get(each, UNHEARD) - second.get(each, UNHEARD)) for each in loudest]))
