"""Where the sensors sit on the robot, according to tf or to an option."""

from collections import defaultdict
from functools import cache
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from floorfix.core.arrays import Floats
from floorfix.core.errors import FloorfixError
from floorfix.formats.bags.bag import Bag, stamp_of
from floorfix.formats.bags.options import MOUNT


class Link(NamedTuple):
    parent: str
    recorded: Floats  # (n,) seconds
    stamps: Floats  # (n,) seconds
    poses: Floats  # (n, 7) in the parent's frame: x, y, z and a quaternion


class Frames:
    def __init__(self, bag: Bag) -> None:
        self._bag = bag
        self.links = cache(self._read)

    def mount(self, frame: str, base: str, recorded: float = 0.0) -> Floats | None:
        """The (4, 4) transform from one frame to another, or None if tf does not join them."""
        for moving in (False, True):  # the moving links are many, and seldom needed
            ups, downs = (self._ancestors(each, moving, recorded) for each in (frame, base))
            for shared in filter(downs.__contains__, ups):
                return np.linalg.inv(downs[shared]) @ ups[shared]
        return None

    def _ancestors(self, frame: str, moving: bool, recorded: float) -> dict[str, Floats]:
        links, found = self.links(moving), {frame: np.eye(4)}
        while (link := links.get(frame)) and link.parent not in found:
            pose = link.poses[max(np.searchsorted(link.recorded, recorded, "right") - 1, 0)]
            found[link.parent] = _matrix(pose[:3], Rotation.from_quat(pose[3:])) @ found[frame]
            frame = link.parent
        return found

    def _read(self, moving: bool) -> dict[str, Link]:
        """Each frame's link to its parent: the static ones, or all."""
        topics = [
            topic for topic in self._bag.having("TFMessage", "tfMessage") if ("static" in topic) != moving
        ]
        rows, parents = defaultdict(list), {}
        for message in self._bag.messages(*topics):
            for each in message.body.transforms:
                pose = (*xyz(each.transform.translation), *xyzw(each.transform.rotation))
                if isfinite(sum(pose)) and any(pose[3:]):
                    child = each.child_frame_id.lstrip("/")
                    parents[child] = each.header.frame_id.lstrip("/")
                    rows[child].append((message.recorded, stamp_of(each) or message.recorded, *pose))
        tables = {child: np.array(each) for child, each in rows.items()}
        links = {child: Link(parents[child], *table.T[:2], table[:, 2:]) for child, table in tables.items()}
        return links | self.links(False) if moving else links


def parse_mount(option: str, text: str) -> Floats:
    """Metres forward, left and up, then degrees. As in ROS, a positive pitch looks down."""
    try:
        numbers = np.array(text.split(","), float)
        if not (3 <= len(numbers) <= 6 and np.isfinite(numbers).all()):
            raise ValueError
    except ValueError:
        raise FloorfixError(
            f"{option}={text}: expected {MOUNT} in metres and degrees, such as 0.1,0,0.3"
        ) from None
    numbers = np.pad(numbers, (0, 6 - len(numbers)))
    return _matrix(numbers[:3], Rotation.from_euler("ZYX", numbers[3:], degrees=True))


def xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def xyzw(quaternion: Any) -> tuple[float, float, float, float]:
    return quaternion.x, quaternion.y, quaternion.z, quaternion.w


def _matrix(shift: Floats, turn: Rotation) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = turn.as_matrix(), shift
    return matrix
