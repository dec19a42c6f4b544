"""Latitudes and longitudes: telling them from metres, and turning them into metres."""

import numpy as np

from floorfix.core.arrays import Floats, Mask
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Georeference

DEGREES_REACH = 0.025  # no survey stays this few metres from its middle, and no site reaches more degrees
STRAYS = 0.25  # the share of spots that may be mistyped


def could_be_degrees(xy: Floats) -> bool:
    """Say whether (n, 2) positions huddle as degrees do. A few strays, such as 0, 0, do not hide that."""
    xy = xy[~np.isnan(xy).any(1)]
    if not len(xy) or abs(np.median(xy, axis=0)).max() > 180:
        return False
    spots = np.unique(xy, axis=0)
    return bool(far_from_the_rest(spots).mean() <= STRAYS)


def far_from_the_rest(degrees: Floats) -> Mask:
    return abs(degrees - np.nanmedian(degrees, axis=0)).max(1) > DEGREES_REACH


def refuse_degrees(name: str, xy: Floats) -> None:
    """Raise if (n, 2) positions look like longitudes and latitudes."""
    spots = np.unique(xy[~np.isnan(xy).any(1)], axis=0)
    # One spot shows nothing, and two may be taps on one place of a plan.
    telling = len(spots) > 2 or (len(spots) == 2 and np.ptp(spots, axis=0).max() < DEGREES_REACH / 10)
    if telling and could_be_degrees(spots) and abs(spots).max() > 1:
        raise FloorfixError(
            f"{name}: x and y look like degrees of longitude and latitude, since they differ so little; "
            "give metres, or name the columns lat and lon and use floorfix import"
        )


def to_metres(origin: Georeference, degrees: Floats) -> Floats:
    """Turn (n, 2) latitudes and longitudes into (n, 2) x and y: the inverse of `origin.to_degrees`."""
    steps = np.array([origin.to_degrees(1, 0), origin.to_degrees(0, 1), *degrees]) - (origin.lat, origin.lon)
    steps = (steps + 180) % 360 - 180
    return steps[2:] @ np.linalg.inv(steps[:2])
