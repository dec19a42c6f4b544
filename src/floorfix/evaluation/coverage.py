"""How near a survey comes to given places."""

import numpy as np

from floorfix.core.arrays import Floats, Ints, Mask
from floorfix.site.layout import Layout


def sensed(layout: Layout) -> Mask:
    """Return which captures have photos or a scan."""
    return np.logical_or(layout.has_scan, layout.photo_count)


def gaps(layout: Layout, among: Mask, floor: Ints, xy: Floats) -> Floats:
    """Return the metres from (n,) floors and (n, 2) positions to the nearest chosen capture on that floor."""
    from scipy.spatial import KDTree

    distance = np.empty(len(floor))
    for number in np.unique(floor):
        tree = KDTree(layout.xy[(layout.floor == number) & among])
        distance[floor == number] = tree.query(xy[floor == number])[0]
    return distance
