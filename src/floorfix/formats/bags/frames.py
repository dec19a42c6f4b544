"""Where the sensors sit on the robot, according to tf or to an option."""

from collections import defaultdict
from functools import cache
from math import isfinite
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import RigidTransform, Rotation

from floorfix.core.arrays import Floats
from floorfix.formats.bags.bag import Bag, stamp_of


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
        links = self.links(moving)
        found: dict[str, Floats] = {frame: np.eye(4)}
        while (link := links.get(frame)) and link.parent not in found:
            pose = link.poses[max(int(np.searchsorted(link.recorded, recorded, "right")) - 1, 0)]
            found[link.parent] = (
                RigidTransform.from_components(pose[:3], Rotation.from_quat(pose[3:])).as_matrix()
                @ found[frame]
            )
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
        links = {
            child: Link(parents[child], table[:, 0], table[:, 1], table[:, 2:])
            for child, table in tables.items()
        }
        return links | self.links(False) if moving else links


def xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def xyzw(quaternion: Any) -> tuple[float, float, float, float]:
    return quaternion.x, quaternion.y, quaternion.z, quaternion.w
