from dataclasses import replace

import numpy as np
import pytest

from floorfix.simulation.layout import Layout
from floorfix.simulation.wifi import Network

LAYOUT = Layout(22.5, 16.5)


def network(count, floors=1):
    return Network.install(LAYOUT, floors, count, np.random.default_rng(0))


def test_strength_falls_with_distance_walls_and_floors():
    many = replace(network(2000), xy=np.full((2000, 2), (5.25, 5.25)))

    def mean(floor, x, y):
        return many.strengths(floor, np.array([x, y])).mean()

    assert mean(0, 9.25, 5.25) == pytest.approx(-32 - 22 * np.log10(np.hypot(4, 1.35)), abs=0.3)
    assert mean(0, 9.25, 5.25) - mean(0, 1.25, 5.25) == pytest.approx(3, abs=0.4)
    assert mean(2, 9.25, 5.25) == pytest.approx(-32 - 22 * np.log10(np.hypot(4, 5.45)) - 12, abs=0.3)


def test_shadowing_is_shared_by_nearby_places_only():
    many = replace(network(2000), xy=np.full((2000, 2), (5.25, 5.25)))
    here, near, far = (many.strengths(0, np.array([x, 5.25])) for x in (6.0, 6.5, 17.0))
    assert here.std() == pytest.approx(4, abs=0.3)
    assert np.corrcoef(here, near)[0, 1] > 0.95 and abs(np.corrcoef(here, far)[0, 1]) < 0.1


def test_readings_fade_go_missing_and_carry_the_receivers_offset():
    one, xy = replace(network(1), xy=np.array([[5.0, 5.0]])), np.array([7.0, 5.0])
    scan = one.scan(0, xy, np.random.default_rng(0), offset=-5, sweeps=4000)
    assert len(scan) / 4000 == pytest.approx(0.95, abs=0.02)
    assert scan.rssi.mean() == pytest.approx(one.strengths(0, xy)[0] - 5, abs=0.3)
    assert scan.rssi.std() == pytest.approx(4, abs=0.3)
    assert not one.scan(30, xy, np.random.default_rng(0), sweeps=100)


def test_after_the_survey_some_access_points_are_replaced_and_some_moved():
    before = network(40, floors=4)
    after = before.aged(0.2, np.random.default_rng(1))
    replaced, moved = before.address != after.address, (before.xy != after.xy).any(axis=1)
    assert (replaced.sum(), moved.sum(), (replaced & moved).sum()) == (4, 4, 0)
