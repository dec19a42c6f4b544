"""Bundle adjustment with the positions given: each survey photo's angles, and each lens's focal length."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from floorfix.core.arrays import Floats, Ints
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.vision.geometry.headings import Rough
from floorfix.vision.geometry.projection import ANGLES, FIRST_FOCAL, FOCAL, POSITION, fit, hinges, rotations
from floorfix.vision.geometry.rig import Rig, Ties

TOLERANCES = (300, 100, 30, 10, 5, 3, 3)
POSITION_ERROR = 0.1  # metres, between two captures
DEPTH_DOUBT = 4.0  # of a nearness, as a share of the usual one: a firmer prior shortens the focal length
GIVEN, RING = np.radians([2, 2])  # the error of a heading in the survey, and of a turn within one capture
FREE = np.radians([60, 10, 3])  # how far an unknown heading, the pitch and the roll may be from their start
WHOLE = 3  # a pair counts as this power of its share of inliers, since many pairs only look alike
SOLVER_STEPS = 40


class Cameras(NamedTuple):
    angles: Floats  # (photos, 3)
    focal: Floats  # (photos,)
    bias: float  # what the cameras' axes differ by from the survey's headings
    nearness: float  # one over the usual distance to what photos show


def adjust(rig: Rig, ties: Ties, rough: Rough) -> Cameras:
    # The unknowns: three angles for each photo, then the log of each lens's focal length.
    count, ring = len(rig.lens), np.flatnonzero(rig.turn)
    start = np.c_[rough.heading, np.nan_to_num(rig.pitch), np.zeros(count)]
    expected = np.r_[start.ravel(), np.log([lens.focal for lens in rig.lenses])]
    loose = np.where(rough.given[:, None] & (np.arange(3) == 0), GIVEN, FREE)
    deviation = np.r_[loose.ravel(), [lens.doubt for lens in rig.lenses]]
    ends = np.c_[ties.first, ties.second]
    index = np.c_[(3 * ends[..., None] + np.arange(3)).reshape(-1, 6), 3 * count + rig.lens[ends]]
    given, joints = 3 * np.flatnonzero(rough.given), 3 * np.c_[ring, ring + 1]
    values, usual = expected.copy(), rough.nearness
    nearness = np.full(ties.weight.shape, usual, np.float32)

    def linearise(tolerance: float, part: slice) -> tuple[Floats, Floats]:
        own, other, focal = np.split(values[index[part]], [3, 6], axis=1)
        focal, rotation = np.exp(focal), rotations(own)
        offset = rig.position[ties.second[part]] - rig.position[ties.first[part]]
        sightings = ties.sightings(part, own, focal[:, 0], usual, DEPTH_DOUBT)
        step = fit(sightings, nearness[part], offset, other, focal[:, 1], tolerance, rotation[..., 2])
        nearness[part] = step.nearness
        inliers = (sightings.weight / (1 + step.misfit / tolerance)).sum(1, keepdims=True)
        share = (inliers / sightings.weight.sum(1, keepdims=True)) ** WHOLE
        return _on_both_cameras(
            step.information * share[..., None], step.gradient * share, hinges(own, rotation), other, offset
        )

    for tolerance in progress(TOLERANCES, "Orienting photos"):
        blocks, pulls = map(np.concatenate, zip(*in_threads(partial(linearise, tolerance), ties.chunks())))
        usual = float(np.average(nearness.clip(0, 5 * usual), weights=ties.weight)) + 1e-3
        if len(given):
            expected[given] += np.median(values[given] - expected[given])
            deviation[given] = GIVEN * max(tolerance / 10, 1) ** 0.5  # loose at first, to find their bias
        miss = expected - values
        stiffness = 1 / (deviation**2 + miss**2 / tolerance**0.5)
        gap = np.angle(np.exp(1j * (rig.turn[ring] - values[joints] @ (-1, 1))))
        firmness = (1 / (RING**2 + gap**2 / tolerance**0.5))[:, None] * (-1, 1)
        terms = [(index, blocks, pulls), (joints, firmness[:, None] * [[-1], [1]], firmness * gap[:, None])]
        values += _solve(terms, stiffness, stiffness * miss).clip(-0.3, 0.3)
    angles = values[: 3 * count].reshape(-1, 3)
    bias = rough.bias + float((expected[given] - rough.heading[rough.given])[:1].sum())
    return Cameras(angles, np.exp(values[3 * count + rig.lens]), bias, usual)


def _on_both_cameras(
    information: Floats, gradient: Floats, first_hinges: Floats, angles: Floats, offset: Floats
) -> tuple[Floats, Floats]:
    """Restate a pair's equations on both cameras' angles and focal lengths, forgiving its offset a little."""
    forgiven = information[:, POSITION, POSITION] + np.eye(3) / POSITION_ERROR**2
    gain = information[:, :, POSITION] @ np.linalg.inv(forgiven)
    gradient = gradient[..., None] - gain @ gradient[:, POSITION, None]
    information = information - gain @ information[:, POSITION]

    # To turn the first camera is to swing the second the other way around it.
    change = np.zeros_like(information)
    change[:, POSITION, :3] = np.cross(offset[..., None], first_hinges, axis=1)
    change[:, ANGLES, :3] = -np.linalg.solve(hinges(angles, rotations(angles)), first_hinges)
    change[:, ANGLES, 3:6] = np.eye(3)
    change[:, FIRST_FOCAL, 6] = change[:, FOCAL, 7] = 1
    return change.mT @ information @ change, (change.mT @ gradient)[..., 0]


def _solve(terms: list[tuple[Ints, Floats, Floats]], stiffness: Floats, pull: Floats) -> Floats:
    """Solve normal equations, each term being small blocks with their pulls and the unknowns they act on."""

    def gather(parts: list[Floats]) -> Floats:
        return np.sum(
            [np.bincount(at.ravel(), part.ravel(), len(pull)) for (at, *_), part in zip(terms, parts)], 0
        )

    def times(x: Floats) -> Floats:
        return stiffness * x + gather([np.einsum("pij,pj->pi", blocks, x[at]) for at, blocks, _ in terms])

    diagonal = stiffness + gather([np.einsum("pii->pi", blocks) for _, blocks, _ in terms])
    shape = len(pull), len(pull)
    pull = pull + gather([pulls for *_, pulls in terms])
    return cg(
        LinearOperator(shape, times, dtype=float),
        pull,
        rtol=1e-3,
        maxiter=SOLVER_STEPS,
        M=LinearOperator(shape, lambda x: x / diagonal, dtype=float),
    )[0]
