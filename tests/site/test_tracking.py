from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorfix import FloorfixError, Tracker
from floorfix.core.belief import Belief
from floorfix.core.capture import Capture, Odometry
from floorfix.core.estimate import estimate
from floorfix.core.floor import FREE, WALL, Floor
from floorfix.core.survey import Link, Survey
from floorfix.formats.picture import to_raster
from floorfix.site.layout import Layout
from floorfix.site.tracking.tracker import follow

HALL = Survey(
    [Capture(f"{floor}:{x},{y}", floor, x, y) for floor in (0, 1) for x in range(0, 80, 4) for y in (0, 4, 8)]
)
PATH = np.c_[np.arange(60.0), np.full(60, 4.0)]


def belief(*places, spread=1.0):
    """Equally likely places, each a floor, x and y."""
    table = np.array(places, float)
    return Belief(
        table[:, 0].astype(int),
        table[:, 1:],
        np.full(len(table), spread),
        np.full(len(table), 1 / len(table)),
    )


def tracked(beliefs, mode="live", survey=HALL, queries=None):
    queries = queries or [Capture(time=float(step)) for step in range(len(beliefs))]
    return [estimate(each) for each in follow(Layout.of(survey), queries, beliefs, mode)]


def error(guesses):
    return np.hypot(*(np.array([guess[1:3] for guess in guesses]) - PATH).T).mean()


@pytest.fixture(scope="module")
def noisy():
    return [belief((0, *xy), spread=2) for xy in np.random.default_rng(0).normal(PATH, 2)]


@pytest.mark.parametrize("timed", [True, False])
def test_live_beats_single_fixes_and_smoothing_beats_live(noisy, timed):
    queries = None if timed else [Capture()] * len(noisy)
    live, smooth = (error(tracked(noisy, mode, queries=queries)) for mode in ("live", "smooth"))
    assert smooth < 0.9 * live and live < 0.9 * error(map(estimate, noisy))


def test_live_looks_only_at_the_past(noisy):
    assert tracked(noisy)[:30] == tracked(noisy[:30])


def test_odometry_in_a_turned_frame_helps_and_bridges_a_gap(noisy):
    queries = [Capture(time=float(step), odometry=Odometry(7, -step, -90)) for step in range(60)]
    assert error(tracked(noisy, queries=queries)) < 0.8 * error(tracked(noisy))
    blind = tracked(noisy[:50] + [Belief.unknown("nothing")] * 10, queries=queries)
    assert np.hypot(blind[-1].x - 59, blind[-1].y - 4) < 2.5


def test_a_wrong_start_and_a_jump_are_recovered_at_once():
    places = [(1, 70, 8)] + [(0, x, 4) for x in range(8)] + [(0, x, 0) for x in range(50, 56)]
    guesses = tracked([belief(place) for place in places])
    assert [guess.floor for guess in guesses[2:]] == [0] * 13
    assert abs(guesses[2].x - 1) < 1 and abs(guesses[11].x - 52) < 1


def test_floors_change_at_the_stairs():
    stairs = replace(HALL, links=[Link("0:8,4", "1:8,4", "stairs")])
    at, away = ([belief((0, x, 4))] * 3 + [belief((0, x, 4), (1, x, 4))] for x in (8, 60))
    assert (
        tracked(at, survey=stairs)[-1].floor_probability
        < 0.85
        < 0.99
        < tracked(away, survey=stairs)[-1].floor_probability
    )


def test_a_wall_decides_between_two_places():
    ground = np.full((100, 200), FREE, np.uint8)
    ground[:, 108:112] = WALL
    walled = replace(HALL, floors={0: Floor(0, occupancy=to_raster(ground, 0.1))})
    beliefs = [belief((0, 10, 4), spread=0.2)] * 3 + [belief((0, 8, 4), (0, 12, 4), spread=0.2)]
    queries = [Capture(time=3.0 * step) for step in range(4)]
    assert tracked(beliefs, queries=queries)[-1].x == pytest.approx(10, abs=0.1)
    assert tracked(beliefs, survey=walled, queries=queries)[-1].x < 8.5


def test_the_tracker_gives_what_a_live_batch_does(radio):
    walk = [replace(spot, time=2.0 * step) for step, spot in enumerate(radio.survey.captures[:6])]
    tracker = Tracker(radio.site)
    assert [tracker.update(wifi=spot.scan, time=spot.time) for spot in walk] == list(
        radio.site.locate_all(walk, track="live")
    )


@given(st.integers(0, 400), st.sampled_from("AZaz09-_=/ é"))
def test_a_tampered_state_is_refused_or_harmless(radio, place, letter):
    tracker, scan = Tracker(radio.site), radio.queries[0].scan
    tracker.update(wifi=scan, time=0)
    try:
        resumed = Tracker(radio.site, tracker.state()[:place] + letter + tracker.state()[place + 1 :])
    except FloorfixError as refusal:
        assert "leave it out to begin anew" in str(refusal)
    else:
        assert np.isfinite(resumed.update(wifi=scan, time=1).radius)
