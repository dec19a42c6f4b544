"""The public logs, scored by the relations of Kümmerle et al. (2009)."""

from functools import cache

import numpy as np
import pytest

from benchmarks.slam import CARTOGRAPHER, relation_errors
from floorfix.core.floor import WALL
from floorfix.slam.logs import read_log
from floorfix.slam.mapping import map_log
from floorfix.slam.occupancy import Grid
from floorfix.slam.poses import place, position
from floorfix.slam.relocalise import find, relocalise
from floorfix.slam.walls import Walls


@cache
def lidar(data, name):
    return read_log(next((data / "lidar").glob(f"{name}.clf*")))


@pytest.mark.parametrize("name", CARTOGRAPHER)
def test_as_accurate_as_cartographer(data, name):
    log = lidar(data, name)
    metres, degrees, loops = relation_errors(log.times, map_log(log).poses, data / f"lidar/{name}.relations")
    assert metres.mean() < CARTOGRAPHER[name][0]
    assert degrees.mean() < CARTOGRAPHER[name][1]
    assert metres[loops].mean() < 0.05


def test_the_halves_of_intel_align_and_the_second_relocalises(data):
    log = lidar(data, "intel")
    first = map_log(log.part(slice(6800)))
    second = map_log(log.part(slice(6800, None))).moved(np.array([7, -20, 2.0]))
    known = Walls(Grid.of(first.grid().raster()))
    [(_, found)] = find(second, {0: known})
    across = np.not_equal(*(np.loadtxt(data / "lidar/intel.relations")[:, :2] > log.times[6800]).T)
    for drive, most in (
        (second.moved(found.pose), 0.05),
        (relocalise(second.moved(found.pose), known), 0.03),
    ):
        metres, *_ = relation_errors(
            log.times, np.r_[first.poses, drive.poses], data / "lidar/intel.relations"
        )
        assert metres[across].mean() < most


def test_csail_ends_where_it_began_though_its_odometry_jumps(data):
    drive = map_log(lidar(data, "csail"))
    start = Walls(drive.grid(keys=slice(100)))
    end = np.concatenate([*map(place, drive.keyframes[-20:], (o.points for o in drive.track.outlines[-20:]))])
    assert abs(position(drive.poses[-1] - drive.poses[0])) < 5
    assert start.in_the_open(end) < 0.03


@pytest.mark.parametrize(
    ("name", "scans", "most"), [("ros1-neato.bag", 158, 0.12), ("ros2-neato", 357, 0.04)]
)
def test_real_bags_give_clean_maps(data, name, scans, most):
    """A doubled wall leaves points where other beams passed freely."""
    drive = map_log(read_log(data / "formats/bags" / name))
    points = np.concatenate([*map(place, drive.keyframes, (each.points for each in drive.track.outlines))])
    assert len(drive.poses) == scans
    assert (drive.grid().cells == WALL).sum() > 100
    assert Walls(drive.grid()).in_the_open(points) < most
