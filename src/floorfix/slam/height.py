"""The height of the ground along a drive, from the robot's pitch."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from floorfix.core.arrays import Floats, Mask
from floorfix.slam.poses import between

STEP = 0.2  # metres of driving over which the pitch is averaged
MOUNT_ERROR = np.radians(2.0)  # a usual pitch below this is how the IMU sits, not a slope
LEVEL = np.radians(1.5)  # a floor is level if it seems to slope less; the gentlest ramps are 1:20, or 2.9°
SHORTEST_RAMP = 3  # steps: a shorter tilt is a threshold, or the robot braking
SAME_SPOT = 0.3  # metres within which two passes are at one height
GIVE = 1e-3  # of a ramp's rise against that of level ground, when a loop does not add up


class Ground(NamedTuple):
    height: Floats  # (n,) metres above the start
    ramp: Mask  # (n,)


def ground(poses: Floats, pitch: Floats) -> Ground:
    """What lies under (n, 3) poses and (n,) radians nose up, which may have NaNs."""
    forward = np.r_[0, between(poses[:-1], poses[1:])[:, 0]]
    known = np.isfinite(pitch) * abs(forward)
    _, first, step = np.unique(_progress(poses), return_index=True, return_inverse=True)
    # Weighing by distance leaves out the readings at rest, and those of turning on the spot.
    slope = np.bincount(step, known * np.nan_to_num(pitch)) / (np.bincount(step, known) + 1e-9)
    if (usual := slope[abs(slope) < MOUNT_ERROR]).size:
        slope -= np.median(usual)
    ramp = ndimage.binary_opening(slope > LEVEL, np.ones(SHORTEST_RAMP))
    ramp |= ndimage.binary_opening(slope < -LEVEL, np.ones(SHORTEST_RAMP))
    if not ramp.any():
        return Ground(np.zeros(len(poses)), ramp[step])
    ramp = ndimage.binary_dilation(ramp)  # with its foot and its crest
    climbed = (forward * np.tan(slope * ramp)[step]).cumsum()
    return Ground(climbed + _corrections(poses[first, :2], climbed[first], ramp)[step], ramp[step])


def _progress(poses: Floats) -> Floats:
    """Count the steps driven. Jitter at rest is no progress."""
    places, counts = (poses[:, 0] + 1j * poses[:, 1]).tolist(), np.zeros(len(poses))
    last = places[0]
    for index, place in enumerate(places):
        if abs(place - last) >= STEP:
            last, counts[index] = place, 1
    return counts.cumsum()


def _corrections(xy: Floats, climbed: Floats, ramp: Mask) -> Floats:
    """Make the passes over each level spot agree, at the expense of the ramps between them."""
    level, chain = np.flatnonzero(~ramp), np.arange(len(xy) - 1)
    again = level[KDTree(xy[level]).query_pairs(SAME_SPOT, output_type="ndarray")]
    start, end = np.r_[chain, again[:, 0]], np.r_[chain + 1, again[:, 1]]
    wanted = np.r_[np.zeros(len(chain)), climbed[again[:, 0]] - climbed[again[:, 1]]]
    weight = np.r_[np.where(ramp[:-1], GIVE, 1), np.ones(len(again))]
    each = sparse.eye_array(len(xy), format="csr")
    change = (each[end] - each[start])[:, 1:]
    system = (change.T @ change.multiply(weight[:, None])).tocsc()
    return np.r_[0, spsolve(system, change.T @ (weight * wanted))]
