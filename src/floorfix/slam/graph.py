"""A pose graph, solved by Gauss-Newton on SciPy's sparse LU factorisation (SuperLU)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, identity
from scipy.sparse.linalg import splu

from floorfix.core.arrays import Floats
from floorfix.slam.poses import between, position

STEPS = 15
SETTLED = 0.002  # metres or radians
OUTLIER = 3.0  # standard deviations at which a doubtful edge counts half


class Edge(NamedTuple):
    start: int
    end: int
    step: Floats  # (3,) the end's pose, seen from the start
    information: Floats  # (3, 3) its inverse covariance, in the end's frame
    doubtful: bool = True


def optimise(poses: Floats, edges: Sequence[Edge], steps: int = STEPS) -> Floats:
    """Return the (n, 3) poses that best agree with the edges. The first stays where it is."""
    if not edges:
        return poses
    start, end, measured, information, doubtful = map(np.array, zip(*edges))
    root = np.linalg.cholesky(information + 1e-6 * np.eye(3)).mT
    columns = (3 * np.c_[start, end][:, None, :, None] + np.arange(3)).repeat(3, axis=1).ravel()
    row_starts = np.arange(0, len(columns) + 1, 6)
    poses = poses.copy()
    for _ in range(steps):
        error = root @ between(measured, between(poses[start], poses[end]))[..., None]
        weight = 1 / np.sqrt(1 + doubtful[:, None, None] * (error.mT @ error) / OUTLIER**2)
        slopes = weight * root @ _slopes(poses[start], poses[end], measured)
        jacobian = csr_array((slopes.ravel(), columns, row_starts), (3 * len(edges), poses.size))[:, 3:]
        system = (jacobian.T @ jacobian + 1e-9 * identity(poses.size - 3)).tocsc()
        solver = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
        change = solver.solve(jacobian.T @ (weight * error).ravel()).reshape(-1, 3)
        poses[1:] -= change
        if abs(change).max() < SETTLED:
            break
    return poses


def _slopes(start: Floats, end: Floats, measured: Floats) -> Floats:
    """How each edge's error changes with its two poses: (edges, 3, 6)."""
    turn = np.exp(-1j * (start[:, 2] + measured[:, 2]))
    swing = -1j * turn * position(end - start)
    shift = np.stack([-turn, -1j * turn, swing, turn, 1j * turn, 0 * turn], axis=-1)
    return np.stack([shift.real, shift.imag, np.broadcast_to([0, 0, -1, 0, 0, 1], shift.shape)], axis=1)
