"""Rough headings from overlapping views, for surveys that give none or give them wrongly.

Each pair of photos shows in which direction the second camera stands from the first. The survey's positions
say which way that is on the plan, so each pair votes for a heading.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from floorfix.core.arrays import Floats
from floorfix.core.parallel import in_threads
from floorfix.vision.geometry.pose import Poses, solve
from floorfix.vision.geometry.rig import Rig, Ties

# Of a pair's unknowns, where distances are in units of the scene's usual depth:
DEVIATION = np.array([0.5, 0.5, 0.05, *np.radians([60, 10, 3]), 1e-3])
DEPTH_DOUBT = 0.4
OWN_VOTE, SPREADING_STEPS = 0.15, 20  # the rest of a photo's heading comes from its partners
RING_WEIGHT = 3000.0  # what a turn within one capture is worth: several good pairs
VOTES_ERROR = np.radians(15)  # a smaller bias is left to the bundle, which measures it better
AGREEMENT = 0.5  # headings that agree less with the votes follow some other convention, and are set aside


class Rough(NamedTuple):
    heading: Floats  # (photos,) radians
    given: np.ndarray  # (photos,) whether it is the survey's own
    bias: float  # what the cameras' axes differ by from the survey's headings
    nearness: float  # one over the usual distance to what photos show


def rough_headings(rig: Rig, ties: Ties) -> Rough:
    focal = np.array([lens.focal for lens in rig.lenses])[rig.lens]

    def relate(part: slice) -> Poses:
        first, second = ties.first[part], ties.second[part]
        expected = np.zeros((len(first), len(DEVIATION)))
        expected[:, -1] = np.log(focal[second])
        sightings = ties.sightings(part, expected[:, 3:6], focal[first], 1.0, DEPTH_DOUBT)
        return solve(sightings, expected, DEVIATION)

    poses = Poses(*map(np.concatenate, zip(*in_threads(relate, ties.chunks()))))
    seen, turn = poses.values[:, :2] @ (1, 1j), np.exp(1j * poses.values[:, 3])
    planned = (rig.position[ties.second] - rig.position[ties.first]) @ (1, 1j, 0)
    trust = poses.inliers**2  # a pair with few is as likely false as true
    vote = trust * np.sign(planned) * seen.conj()
    votes = np.zeros(len(focal), complex)
    np.add.at(votes, np.r_[ties.first, ties.second], np.r_[vote, vote * turn])

    ring = np.flatnonzero(rig.turn)
    onward = csr_array(
        (
            np.r_[trust * turn, RING_WEIGHT * np.exp(1j * rig.turn[ring])],
            (np.r_[ties.second, ring + 1], np.r_[ties.first, ring]),
        ),
        (len(focal),) * 2,
    )
    between = onward + onward.conj().T
    total, voted = abs(between).sum(1) + 1e-9, votes
    for _ in range(SPREADING_STEPS):
        voted = OWN_VOTE * votes + (1 - OWN_VOTE) * (between @ voted) / total

    given = ~np.isnan(rig.heading)
    agreement = voted[given] @ np.exp(-1j * rig.heading[given])
    given &= abs(agreement) >= AGREEMENT * abs(voted[given]).sum()
    bias = float(np.angle(agreement)) if given.any() and abs(np.angle(agreement)) > VOTES_ERROR else 0.0
    nearness = float(np.median(abs(seen / planned))) + 1e-3
    return Rough(np.where(given, rig.heading + bias, np.angle(voted)), given, bias, nearness)
