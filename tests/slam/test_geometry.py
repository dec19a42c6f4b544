"""Poses, the search and the solver, each against an independent answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares

from floorfix.core.floor import FREE, UNEXPLORED, WALL
from floorfix.formats.picture import to_raster
from floorfix.slam.graph import Edge, optimise
from floorfix.slam.height import ground
from floorfix.slam.occupancy import Grid
from floorfix.slam.poses import between, compose, wrap
from floorfix.slam.search import Searcher

poses = st.tuples(st.floats(-100, 100), st.floats(-100, 100), st.floats(-7, 7)).map(np.array)


def matrix(pose):
    cos, sin = np.cos(pose[2]), np.sin(pose[2])
    return np.array([[cos, -sin, pose[0]], [sin, cos, pose[1]], [0, 0, 1]])


@given(poses, poses)
def test_poses_behave_as_their_matrices(first, second):
    assert matrix(compose(first, second)) == pytest.approx(matrix(first) @ matrix(second), abs=1e-9)
    step = np.linalg.inv(matrix(first)) @ matrix(second)
    assert matrix(between(first, second)) == pytest.approx(step, abs=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_branch_and_bound_finds_what_trying_everything_does(seed):
    random = np.random.default_rng(seed)
    cells = random.choice(np.uint8([WALL, FREE, UNEXPLORED]), (90, 90), p=[0.05, 0.15, 0.8])
    searcher, points = Searcher(Grid(cells, -4.5 - 4.5j, 0.1)), random.uniform(-2, 2, (40, 2)) @ [1, 1j]

    def score(shift):
        at = (points + shift - searcher.corner) / 0.1
        return searcher.bounds[0][at.imag.astype(int), at.real.astype(int)].sum()

    best = max(score(complex(x, y) / 10) for x in range(-20, 21) for y in range(-20, 21))
    found = searcher.find(points, np.zeros(3), 2, 0, 0.01)
    assert score(complex(*found.pose[:2])) == best


def test_a_bare_corridor_gives_no_certain_place():
    cells = np.full((40, 400), FREE, np.uint8)
    cells[[10, 30]] = WALL
    points = np.r_[np.linspace(-3, 3, 50) - 0.95j, np.linspace(-3, 3, 50) + 1.05j]
    assert not Searcher(Grid(cells, -20 - 2j, 0.1)).find(points, np.zeros(3), 2, 0.1, 0.3).certain
    cells[10:30, 230] = WALL
    points = np.r_[points, 3.05 + np.linspace(-0.9j, 0.9j, 30)]
    found = Searcher(Grid(cells, -20 - 2j, 0.1)).find(points, np.array([1, 0.3, 0]), 2, 0.1, 0.3)
    assert found.certain
    assert found.pose == pytest.approx([0, 0, 0], abs=0.05)


def ring():
    random, angles = np.random.default_rng(1), np.linspace(0, 2 * np.pi, 12, endpoint=False)
    truth = np.c_[5 * np.cos(angles), 5 * np.sin(angles), angles]
    edges = []
    for start, end in [(at, (at + hop) % 12) for at in range(12) for hop in (1, 2)]:
        root = np.diag([30, 50, 90]) + random.normal(0, 5, (3, 3))
        step = between(truth[start], truth[end]) + random.normal(0, 0.01, 3)
        edges.append(Edge(start, end, step, root.T @ root, doubtful=False))
    return truth, edges


def test_the_solver_agrees_with_a_general_one():
    truth, edges = ring()

    def residuals(free):
        frames = [matrix(pose) for pose in (truth[0], *free.reshape(-1, 3))]
        errors = [np.linalg.inv(frames[edge.start] @ matrix(edge.step)) @ frames[edge.end] for edge in edges]
        vectors = [(*error[:2, 2], np.arctan2(error[1, 0], error[0, 0])) for error in errors]
        return np.ravel([np.linalg.cholesky(edge.information).T @ each for edge, each in zip(edges, vectors)])

    expected = least_squares(residuals, truth[1:].ravel()).x.reshape(-1, 3)
    solved = optimise(np.r_[truth[:1], truth[1:] * 1.2 + 0.2], edges)
    assert wrap(solved[1:] - expected) == pytest.approx(0, abs=1e-4)


def test_a_false_loop_is_outvoted():
    truth, edges = ring()
    false = Edge(0, 6, np.zeros(3), edges[0].information)
    assert abs(optimise(truth, [*edges, false]) - truth).max() < 0.1
    assert abs(optimise(truth, [*edges, false._replace(doubtful=False)]) - truth).max() > 1


@given(st.floats(-180, 180))
def test_a_turned_map_keeps_its_walls_in_place(rotation):
    cells = np.full((60, 90), FREE, np.uint8)
    cells[5:11, 70:76] = WALL
    raster = to_raster(cells, 0.05, 3, -2, rotation)
    grid = Grid.of(raster)
    middle = grid.corner + (np.argwhere(grid.cells == WALL).mean(0) @ [1j, 1] + 0.5 + 0.5j) * 0.05
    assert abs(middle - complex(*raster.to_metres(np.array([73, 8])))) < 0.03


@pytest.mark.parametrize("reversing", [False, True])
def test_height_follows_a_ramp_and_not_the_imus_errors(reversing):
    x = np.r_[np.arange(0, 30, 0.05), np.arange(30, 0, -0.05)]
    heading = np.where(np.arange(len(x)) >= 600, 0 if reversing else np.pi, 0)
    pitch = np.arctan(0.08) * (abs(x - 15) < 3) * np.cos(heading)
    pitch += np.radians(1.2) + np.random.default_rng(0).normal(0, 0.01, len(x)) + 0.1 * (abs(x - 5) < 0.06)
    found = ground(np.c_[x, 0 * x, heading], pitch).height
    assert found == pytest.approx(np.interp(x, [12, 18], [0, 0.48]), abs=0.03)
    assert abs(found[-1]) < 0.005
