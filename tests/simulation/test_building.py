from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from floorfix.core.capture import positions
from floorfix.simulation.building import Building
from floorfix.simulation.layout import OPEN, RAMP_RISE, STOREY
from floorfix.simulation.presets import PRESETS, Design
from floorfix.simulation.walk import walk


@settings(max_examples=12)
@given(width=st.floats(22.5, 70), depth=st.floats(16.5, 45), seed=st.integers(0, 99))
def test_every_named_place_can_be_reached_at_any_size(width, depth, seed):
    storey = Building(Design(width=width, depth=depth), seed).storey(0)
    places = np.array(list(storey.places.values()))
    assert (storey.layout.zone(places) == OPEN).all()
    assert (storey.clearance(places) > 0.3).all()
    assert np.isfinite(storey.ranges(places[0], np.arange(0.0, 360, 5))).all()


def test_ranges_agree_with_marching_over_the_map(storey):
    xy, headings = np.array(storey.places["Lift"]), np.arange(1.0, 360, 7)
    along = np.arange(0, 25, 0.01)
    rays = np.c_[np.cos(np.radians(headings)), np.sin(np.radians(headings))]
    marched = along[(storey.clearance(xy + along[:, None, None] * rays) == 0).argmax(axis=0)]
    assert np.quantile(abs(storey.ranges(xy, headings) - marched), 0.8) < 0.1


def test_a_survey_covers_each_floor_and_joins_them(building):
    survey = building.survey(photos=False)
    (floor, xy), (asked_floor, asked) = positions(survey.captures), positions(building.queries(photos=False))
    gaps = np.linalg.norm(asked[:, None] - xy, axis=2) + 100 * (asked_floor[:, None] != floor)
    assert gaps.min() > 0 and gaps.min(axis=1).max() < building.design.spacing
    floors = {capture.id: capture.floor for capture in survey.captures}
    joins = [(link.kind, floors[link.start], floors[link.end]) for link in survey.links]
    assert sorted(joins) == [("lift", 0, 1), ("lift", 1, 2), ("stairs", 0, 1), ("stairs", 1, 2)]
    heights = [capture.z for capture in survey.captures if capture.floor == 2]
    assert (min(heights), max(heights)) == pytest.approx((2 * STOREY, 2 * STOREY + RAMP_RISE))


def test_a_seed_fixes_everything_and_photos_disturb_nothing_else():
    design = replace(PRESETS["small"], floors=1, queries=2)
    first, again, other = (Building(design, seed).queries()[1] for seed in (1, 1, 2))
    blind = Building(design, 1).queries(photos=False)[1]
    assert first.photos == again.photos != other.photos
    assert (blind.x, blind.scan.rssi.tolist(), blind.photos) == (first.x, first.scan.rssi.tolist(), ())


def test_the_hard_preset_is_frozen():
    """The figures in the docs hold for this building only."""
    assert PRESETS["hard"] == Design(6, 25.5, 18.0, 0.2, 5, 0.0, 1.5, 300, 1)
    query = Building(replace(PRESETS["hard"], queries=1)).queries(photos=False)[0]
    assert (query.x, query.y, query.heading) == pytest.approx((8.080303, 5.384412, 67.856392))
    assert query.scan.rssi[:2].tolist() == [-56, -78]


def test_a_walk_keeps_a_walking_pace_and_changes_floor_at_the_lift(building, storey):
    captures = walk(building)
    floor, xy = positions(captures)
    steps = np.linalg.norm(np.diff(xy, axis=0), axis=1)
    assert (steps / np.diff([capture.time for capture in captures])).max() < 1.01
    (change,) = np.flatnonzero(np.diff(floor))
    assert np.linalg.norm(xy[change : change + 2] - storey.places["Lift"], axis=1).max() < 0.2
    reckoned = np.array([capture.odometry[:2] for capture in captures]) @ (1, 1j)
    drift = abs(reckoned * np.exp(1j * np.radians(captures[0].heading)) - (xy - xy[0]) @ (1, 1j))
    assert drift[0] == 0 and 0.1 < drift.max() < 4
