"""Which floor a drive was on, and where it lies in the site's frame."""

from collections.abc import Sequence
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
from floorfix.slam.align import Alignment, align
from floorfix.slam.mapping import Drive
from floorfix.slam.occupancy import Grid
from floorfix.slam.poses import compose, position, wrap
from floorfix.slam.relocalise import relocalise, updated
from floorfix.slam.walls import Walls

LEAST_FIT = 0.25  # of a drive's walls, which must lie on those of the map that places it
SAME_FLOOR = 0.05  # walls in free space for each one on a wall, up to which a map may be of the same floor
CHANGED = 0.5  # and up to which it may be when the user says that it is
SAME_START = 3.0  # metres: drives tend to start at the lift, which decides between the turns of a symmetry
SAME_SPOT, SAME_RADIO = 2.0, 10.0  # metres, and the dB within which two scans there agree; a floor takes more
LOUDEST, UNHEARD = 5, -90  # how many access points are compared, and the dBm of a missing one


class Placed(NamedTuple):
    floor: int
    drive: Drive
    occupancy: Raster


def place_drive(name: str, drive: Drive, site: Survey, floor: int | None, start: Floats | None) -> Placed:
    """What is not given of floor and start must follow plainly from the maps."""
    maps = {number: each.occupancy for number, each in site.floors.items() if each.occupancy}
    if floor is None:
        floor, pose = _recognise(name, drive, maps)
        drive = drive.moved(pose) if start is None else drive.starting_at(start)
    elif start is not None:
        drive = drive.starting_at(start)
    elif maps:
        nearest = min(maps, key=lambda number: abs(number - floor))
        drive = drive.moved(_align(name, drive, site, floor, nearest, maps[nearest]))
    elif site.captures or any(each.plan for each in site.floors.values()):
        raise FloorfixError(
            f"{name}: the survey has positions or plans but no robot's map to align it with; {_HOW}"
        )
    if floor not in maps:
        return Placed(floor, drive, drive.grid().raster())
    known = Walls(Grid.of(maps[floor]))
    drive = relocalise(drive, known)
    seen = Walls(drive.grid()).outline
    if known.in_the_open(seen.points) > CHANGED * max(known.submap.match(seen, np.zeros(3), _STILL).fit, 0.1):
        raise FloorfixError(
            f"{name} does not fit the map of floor {floor}; check --set floor=N and start=X,Y,DEGREES"
        )
    return Placed(floor, drive, updated(known, drive).raster())


_HOW = "say where the robot started with --set start=X,Y,DEGREES"
_WHICH = "say which floor it is, old or new, with --set floor=N"
_STILL = np.full(3, 1e12)


def _recognise(name: str, drive: Drive, maps: dict[int, Raster]) -> tuple[int, Floats]:
    moving = Walls(drive.grid())
    found = [
        (floor, each) for floor, raster in maps.items() for each in align(moving, Walls(Grid.of(raster)))
    ]
    if found:
        floor, best = max(found, key=lambda pair: pair[1].fit)
        alone = sum(each.rivals(best) for _, each in found) == 1
        if alone and best.fit > LEAST_FIT and best.clash < SAME_FLOOR * best.fit:
            log.info(
                "%s: a later drive on floor %d; %.0f%% of its walls are in the map",
                name,
                floor,
                100 * best.fit,
            )
            return floor, best.pose
    raise FloorfixError(f"{name} is not plainly on one of the survey's mapped floors; {_WHICH}")


def _align(name: str, drive: Drive, site: Survey, floor: int, other: int, occupancy: Raster) -> Floats:
    found = align(Walls(drive.grid()), Walls(Grid.of(occupancy)))
    if not found or found[0].fit < LEAST_FIT:
        raise FloorfixError(f"{name} has too few walls in common with floor {other} to be aligned; {_HOW}")

    def start(each: Alignment) -> Floats:
        return compose(each.pose, drive.keyframes[0])

    rivals = [each for each in found if each.rivals(found[0])]
    first = next((complex(each.x, each.y) for each in site.captures if each.floor == other), np.inf)
    chosen = (
        [each for each in rivals if abs(position(start(each)) - first) < SAME_START] if rivals[1:] else rivals
    )
    if len(chosen) != 1:
        places = " or ".join(spell(start(each)) for each in rivals[:4])
        raise FloorfixError(f"{name} fits the map of floor {other} in several ways; {_HOW}, perhaps {places}")
    log.info("%s: %.0f%% of its walls lie on those of floor %d", name, 100 * chosen[0].fit, other)
    return chosen[0].pose


def spell(pose: Floats) -> str:
    return f"{pose[0]:z.2f},{pose[1]:z.2f},{np.degrees(wrap(pose[2])):z.1f}"


def check_radio(name: str, new: Sequence[Capture], old: Sequence[Capture]) -> None:
    """Floors often share a layout, but not what is heard on them: refuse a guess that the WiFi belies."""
    ours, theirs = ([(c, c.scan) for c in each if c.scan and c.floor == new[0].floor] for each in (new, old))
    if not (ours and theirs):
        return
    distance, nearest = KDTree([(c.x, c.y) for c, _ in theirs]).query([(c.x, c.y) for c, _ in ours])
    pairs = [(ours[at][1], theirs[nearest[at]][1]) for at in np.flatnonzero(distance < SAME_SPOT)]
    if pairs and np.median([_difference(*pair) for pair in pairs]) > SAME_RADIO:
        raise FloorfixError(f"{name} has the walls of floor {new[0].floor}, but hears other WiFi; {_WHICH}")


def _difference(*scans: Scan) -> float:
    first, second = (dict(zip(scan.address.tolist(), scan.rssi.tolist())) for scan in scans)
    loudest = {
        address for scan in scans for address in scan.address[np.argsort(-scan.rssi)[:LOUDEST]].tolist()
    }
    return float(np.mean([abs(first.get(each, UNHEARD) - second.get(each, UNHEARD)) for each in loudest]))
