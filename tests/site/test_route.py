import json
from dataclasses import replace
from itertools import pairwise
from math import dist

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import diags_array
from scipy.sparse.csgraph import dijkstra

from floorfix import FloorfixError, build
from floorfix.core.capture import Capture
from floorfix.core.floor import FREE, WALL, Floor
from floorfix.core.scan import Scan
from floorfix.core.survey import Link, Survey
from floorfix.formats.picture import to_raster
from floorfix.site.layout import Layout
from floorfix.site.routing.router import Router

CELL = 0.1


def router(spots, floors=(), links=()):
    """A spot is floor, x, y and maybe a label, which is also its id."""
    captures = [
        Capture(label[0] if label else str(n), f, x, y, label="".join(label))
        for n, (f, x, y, *label) in enumerate(spots)
    ]
    return Router(Layout.of(Survey(captures, {floor.number: floor for floor in floors}, links=list(links))))


def rooms(seed):
    """Three by three rooms of 4 m, with a door of 1 m at a random place in most walls."""
    random, grey = np.random.default_rng(seed), np.full((121, 121), FREE, np.uint8)
    grey[::40] = grey[:, ::40] = WALL
    for view in (grey, grey.T):
        for wall in (40, 80):
            for start in np.arange(0, 120, 40) + random.integers(3, 28, 3):
                view[wall, start : start + 10] = FREE if random.random() < 0.65 else WALL
    return grey


def flood(grey, start, end):
    """The shortest way from pixel to pixel, by brute force."""
    free, width = (grey == FREE).ravel(), grey.shape[1]
    steps = {1: 1.0, width - 1: 2**0.5, width: 1.0, width + 1: 2**0.5}
    graph = diags_array(
        [free[:-n] * free[n:] * cost for n, cost in steps.items()], offsets=list(steps)
    ).tocsr()
    graph.eliminate_zeros()
    first, last = (int(row) * width + int(column) for column, row in (start, end))
    return dijkstra(graph, directed=False, indices=first)[last] * CELL


def under(leg, raster, grey):
    points = np.concatenate([np.linspace(a, b, 400) for a, b in pairwise(leg.points)])
    column, row = raster.to_pixels(points).astype(int).T
    return grey[row, column]


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.floats(-180, 180))
def test_a_route_on_a_map_avoids_walls_and_is_about_the_shortest(seed, rotation):
    grey, random = rooms(seed), np.random.default_rng(seed)
    raster = to_raster(grey, CELL, 50, -20, rotation)
    ends = random.integers(0, 3, (2, 2)) * 40 + random.uniform(6, 34, (2, 2))
    start, end = raster.to_metres(ends)
    ways = router([(0, *start), (0, *end, "Goal")], [Floor(0, occupancy=raster)])
    shortest = flood(grey, *ends)
    if np.isinf(shortest):
        with pytest.raises(FloorfixError, match="no way is known"):
            ways.route((0, *start), "Goal")
        return
    route = ways.route((0, *start), "Goal")
    (leg,) = route.legs
    assert dist(leg.points[0], start) < 0.02 and dist(leg.points[-1], end) < 0.36
    assert (under(leg, raster, grey) == FREE).all()
    assert route.length <= 1.3 * shortest + 0.5


def test_a_plan_leads_through_the_door_though_nobody_surveyed_it():
    grey = np.full((100, 100), 255, np.uint8)
    grey[:70, 50] = grey[82:, 50] = 120
    raster = to_raster(grey, CELL)
    spots = [(0, x, y) for x in (1, 3.5, 6.5, 9) for y in (4.5, 7)]
    (leg,) = router([*spots, (0, 6, 9, "Goal")], [Floor(0, plan=raster)]).route((0, 4, 9), "Goal").legs
    assert under(leg, raster, grey).min() == 255


def test_without_a_map_a_route_keeps_to_the_surveyed_corridor():
    corridor = (
        [(0, x, 0) for x in range(0, 21, 2)] + [(0, 20, y) for y in range(2, 12, 2)] + [(0, 20, 12, "Exit")]
    )
    route = router([*corridor, (0, 500, 0, "Annexe")]).route((0, 0.8, 0), "exit")
    assert route.directions[-1] == "Arrive at Exit" and "left" in route.directions[1]
    assert all(y == 0 or x == 20 for x, y in route.legs[0].points) and 29 <= route.length <= 31.2
    with pytest.raises(FloorfixError, match="no way is known"):
        router([*corridor, (0, 500, 0, "Annexe")]).route("Exit", "Annexe")


def tower(lift="lift"):
    """Three corridors, with stairs at x = 0 and a lift at x = 30."""
    spots = [
        (f, x, 0, {0: f"s{f}", 4: f"Desk {f}", 30: f"l{f}"}.get(x, f"{f}/{x}"))
        for f in range(3)
        for x in range(0, 31, 2)
    ]
    links = [
        Link(f"{end}{f}", f"{end}{f + 1}", kind)
        for end, kind in (("s", "stairs"), ("l", lift))
        for f in (0, 1)
    ]
    return spots, [Floor(2, "Roof")], links


def test_step_free_takes_the_far_lift_and_never_an_unmarked_way():
    ways = router(*tower())
    assert ways.route("Desk 0", "Desk 2").directions == (
        "Walk 4 m",
        "Take the stairs up to Roof",
        "Walk 4 m",
        "Arrive at Desk 2",
    )
    route = ways.route("Desk 2", (0, 4, 0), step_free=True)
    assert [(leg.floor, leg.then) for leg in route.legs] == [(2, "lift"), (0, None)] and route.length == 52
    with pytest.raises(FloorfixError, match="no step-free way"):
        router(*tower(lift="walk")).route("Desk 0", "Desk 2", step_free=True)


def test_steps_within_a_floor_are_no_step_free_way():
    spots = [(0, x, 0, f"at {x}") for x in range(0, 11, 2)]
    ways = router(spots, links=[Link("at 4", "at 6", "stairs")])
    assert "Take the stairs" in ways.route("at 0", "at 10").directions
    with pytest.raises(FloorfixError, match="no step-free way"):
        ways.route("at 0", "at 10", step_free=True)


def test_listed_paths_are_kept_to():
    square = [(0, 0, 0, "a"), (0, 0, 10, "b"), (0, 10, 10, "c"), (0, 10, 0, "d")]
    assert router(square, links=[Link(*pair) for pair in pairwise("abcd")]).route("a", "d").length == 30


def test_the_command(cli, tmp_path):
    spots, floors, links = tower()
    captures = [
        Capture(
            name,
            f,
            x,
            y,
            label="WC" if x == 10 else name,
            scan=Scan.of({f"{f:012x}": -40 - x, "0" * 11 + "9": x - 80}),
        )
        for f, x, y, name in spots
    ]
    build(replace(Survey(captures, links=links), floors={2: floors[0]}), site := tmp_path / "tower.site")
    assert cli("route", site, "--from", "Roof,WC", "--to", "Desk 2").out == "Walk 6 m\nArrive at Desk 2\n"
    route = json.loads(cli("route", site, "--from", "1,3,0", "--to", "wc", "--json").out)
    assert route["legs"] == [{"floor": 1, "points": [[3, 0], [10, 0]], "then": None}]
    for start, cause in (
        ("WC", "say which one"),
        ("5,0,0", "no floor '5'"),
        ("0,nan,0", "not within"),
        ("Dsk 1", "'Desk 1'"),
    ):
        run = cli("route", site, "--from", start, "--to", "WC")
        assert run.code == 1 and cause in run.err
