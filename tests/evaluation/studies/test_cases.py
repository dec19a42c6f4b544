from itertools import combinations
from math import dist

import numpy as np
import pytest

from floorfix.core.capture import Capture
from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Georeference
from floorfix.core.scan import Scan
from floorfix.core.survey import Link, Survey
from floorfix.evaluation.studies.cases import few_shot, grid, read_cases, sweep, unseen
from floorfix.survey.write import append

SCAN = Scan(np.array([1]), np.array([-50.0]))


def sensed(xy, floor=0, name=""):
    return [Capture(f"{name}{floor}/{x}/{y}", floor, x, y, photos=(b"",), scan=SCAN) for x, y in xy]


def line(count, floor=0, name=""):
    return sensed([(x, 0) for x in range(count)], floor, name)


def test_unseen_places_alternate_like_a_chessboard_and_keep_their_positions():
    squares = [(x, y) for x in range(4) for y in range(3)]
    [case] = unseen(Survey(sensed(squares) + sensed(squares, name="again")), [], 0)
    assert len(case.survey.captures) == 24
    for capture in case.survey.captures:
        assert bool(capture.photos) == bool(capture.scan) == ((capture.x + capture.y) % 2 == 0)
    assert [(query.x + query.y) % 2 for query in case.queries] == [1] * 12
    assert all(query.photos for query in case.queries)


def test_unseen_keeps_only_the_queries_at_unseen_places():
    [case] = unseen(Survey(line(4)), sensed([(0.1, 0), (0.9, 0), (2.2, 0), (3, 0.3)]), 0)
    assert [query.x for query in case.queries] == [0.9, 3]


def test_grids_have_their_spacing_and_no_path_to_a_dropped_spot():
    captures = sensed([(x / 2, y / 2) for x in range(13) for y in range(13)])
    cases = list(grid(Survey(captures, links=[Link(captures[0].id, captures[1].id)]), [], 0))
    assert [len(case.survey.captures) for case in cases] == [49, 25, 16]
    for case, size in zip(cases, (1, 1.5, 2)):
        assert min(dist((a.x, a.y), (b.x, b.y)) for a, b in combinations(case.survey.captures, 2)) == size
        assert not case.survey.links


def test_few_shots_thin_only_the_top_floors_photos():
    cases = list(few_shot(Survey(line(50) + line(50, floor=1)), line(3) + line(2, floor=1), 0))
    assert [case.name for case in cases] == ["uniform 10%", "uniform 20%", "random 10%", "random 20%"]
    for case, count in zip(cases, (5, 10, 5, 10)):
        assert np.bincount([c.floor for c in case.survey.captures if c.photos]).tolist() == [50, count]
        assert all(capture.scan for capture in case.survey.captures)
        assert ([query.floor for query in case.queries], case.options) == ([1, 1], {"new_floor": "1"})
    even = [capture.x for capture in cases[0].survey.captures if capture.photos and capture.floor]
    assert even == pytest.approx([4.5, 14.5, 24.5, 34.5, 44.5], abs=2)


def test_the_sweep_grows_and_a_lone_floor_has_no_base():
    cases = list(sweep(Survey(line(40)), [], 0))
    assert [sum(bool(c.photos) for c in case.survey.captures) for case in cases] == [2, 4, 8, 12, 16, 20]
    assert not cases[0].options


def test_few_shots_need_photos():
    with pytest.raises(FloorfixError, match="needs photos"):
        list(few_shot(Survey([Capture("a", x=0, y=0, scan=SCAN)]), [], 0))


def test_queries_with_another_origin_are_moved_into_the_surveys_frame(radio, tmp_path):
    append(tmp_path / "survey", radio.survey)
    lat, lon = radio.survey.georeference.to_degrees(3, 4)
    append(tmp_path / "queries", Survey([Capture("q", 0, 0.0, 0.0)], georeference=Georeference(lat, lon)))
    [case] = read_cases("compare", tmp_path / "survey", tmp_path / "queries")
    assert (case.queries[0].x, case.queries[0].y) == pytest.approx((3, 4), abs=1e-3)
