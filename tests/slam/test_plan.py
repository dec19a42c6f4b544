import csv
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial import KDTree

from floorfix.core.errors import FloorfixError
from floorfix.core.floor import FREE, WALL
from floorfix.formats.picture import pixels, to_raster
from floorfix.formats.ros_map import read_map, write_map
from floorfix.slam.plan import plan_route


def room(width, depth):
    return np.pad(np.full((depth * 20, width * 20), FREE, np.uint8), 2, constant_values=WALL)


def least_clearance(path, occupancy):
    """The distance from the path to the nearest pixel that is not free, by brute force."""
    blocked = occupancy.to_metres(np.argwhere(pixels(occupancy) != FREE)[:, ::-1] + 0.5)
    legs = [np.linspace(a, b, int(np.hypot(*(b - a)) / 0.03) + 2) for a, b in pairwise(path)]
    return KDTree(blocked).query(np.concatenate(legs))[0].min()


@pytest.mark.parametrize("rotation", [0, 30])
def test_an_empty_room_is_swept_in_an_s(rotation):
    route = plan_route(to_raster(room(9, 6), 0.05, 3, -2, rotation))
    steps = np.diff(route.points @ [1, 1j]) * np.exp(-1j * np.radians(rotation))
    assert steps == pytest.approx(1.5 * np.array(([1] * 5 + [1j] + [-1] * 5 + [1j]) * 2)[:-1], abs=0.01)


def test_a_narrow_passage_gets_points_and_a_closed_room_gets_none():
    grey = room(12, 9)
    grey[20:23, 20:] = grey[:, 200:203] = WALL
    occupancy = to_raster(grey, 0.05, 0, 0)
    route = plan_route(occupancy)
    assert (route.points[:, 1] > 8.2).sum() >= 5
    assert route.points[:, 0].max() < 10
    assert least_clearance(route.path, occupancy) >= 0.25
    inside = plan_route(occupancy, start=(11, 4))
    assert inside.path[0] == pytest.approx((11, 4), abs=0.1)
    assert inside.points[:, 0].min() > 10


@pytest.mark.parametrize(
    ("options", "message"),
    [({"spacing": 0}, "spacing"), ({"clearance": 3}, "no free space"), ({"start": (50, 0)}, "start")],
)
def test_what_cannot_be_planned_is_named(options, message):
    with pytest.raises(FloorfixError, match=message):
        plan_route(to_raster(room(3, 3), 0.05, 0, 0), **options)


def test_the_command_writes_a_table_and_a_picture(cli, tmp_path):
    write_map(tmp_path / "map.yaml", to_raster(room(6, 6), 0.05, 0, 0))
    assert "4 reference points" in cli("plan", tmp_path / "map.yaml", "-o", tmp_path, "--spacing", 3).out
    rows = list(csv.DictReader((tmp_path / "route.csv").read_text().splitlines()))
    assert [row["point"] for row in rows] == ["1", "2", "3", "4"]
    assert (tmp_path / "route.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["mit_basement", "olin_mac", "willow"])
def test_routes_on_real_maps_touch_no_wall(data, name):
    occupancy = read_map(next((data / "formats/maps" / name).glob("*.yaml")))
    route = plan_route(occupancy)
    assert len(np.unique(route.points, axis=0)) == len(route.points) > 40
    assert least_clearance(route.path, occupancy) >= 0.25
