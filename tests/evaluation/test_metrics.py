from dataclasses import astuple, replace
from math import hypot

import pytest

from floorfix import Fix
from floorfix.core.capture import Capture
from floorfix.core.floor import Floor
from floorfix.core.survey import Survey
from floorfix.evaluation.metrics import errors, score
from floorfix.site.layout import Layout

SPOTS = {"a": (0, 0, 0), "b": (0, 1, 0), "c": (0, 11, 0), "up": (1, 0, 0)}
SURVEY = Survey([Capture(name, *place, photos=(b"",)) for name, place in SPOTS.items()])
LAYOUT = Layout.of(SURVEY)


def test_a_worked_example():
    queries = [Capture("", 0, 0, 0, heading=350), *[Capture("", 0, 0, 0)] * 2, Capture("", 0, 3, 8)]
    fixes = [
        Fix("ok", 0, 1, 0, heading=10, radius=2, matches=("a", "b", "c")),
        Fix("ok", 1, 0, 3, radius=2, matches=("up", "b", "a")),
        Fix("unknown", 0, 3, 4, radius=9, matches=("b", "a")),
        Fix("unknown"),  # stands at the survey's centre, 3, 0
    ]
    result = score(queries, fixes, LAYOUT, seconds=2)
    assert astuple(result.error_2d) == pytest.approx((4.25, 4, 7.55))
    assert result.error_3d.mean == pytest.approx((1 + 5 + 5 + hypot(8, 4)) / 4)
    assert (result.error_2d_right_floor.mean, result.error_2d_answered.mean) == (3, 2)
    assert (result.answered, result.floor_accuracy, result.metre_level) == (0.5, 0.5, 0.25)
    assert result.cdf == {1: 0.25, 2: 0.25, 3: 0.5, 5: 0.75, 10: 1}
    assert result.recall == {1: 0.25, 2: 0.5, 3: 0.75}
    assert (result.radius_coverage, result.heading_error.mean, result.seconds_per_query) == (0.5, 20, 0.5)


def test_heights_come_from_z_and_then_from_elevations():
    layout = Layout.of(replace(SURVEY, floors={0: Floor(0, elevation=10), 1: Floor(1, elevation=13)}))
    queries = [Capture("", 0, 0, 0, z=11), Capture("", 0, 0, 0)]
    assert errors(queries, [Fix("ok", 1, 0, 0, z=13.5)] * 2, layout).spatial.tolist() == [2.5, 3]


def test_recall_counts_unseen_places_only_for_methods_that_match_them():
    layout = Layout.of(Survey([*SURVEY.captures, Capture("unseen", 0, 9, 0)]))
    for match in "c", "unseen":
        fix = Fix("ok", 0, 9, 0, radius=1, matches=(match,))
        assert score([Capture("", 0, 9, 0)], [fix], layout).recall == {1: 1}


def test_nothing_answered():
    result = score([Capture("", 7, 0, 0)], [Fix("unknown")], LAYOUT)
    assert (result.radius_coverage, result.error_2d_answered, result.recall) == (None, None, {})
