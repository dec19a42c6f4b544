"""The likelihood of each reference point, from a WiFi scan (equation 1)."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from floorfix.core.arrays import Floats, Ints
from floorfix.core.capture import Capture, positions
from floorfix.core.errors import FloorfixError
from floorfix.core.holdout import spots
from floorfix.core.method import State
from floorfix.core.scan import Scan
from floorfix.published.places import Places
from floorfix.published.scans import addresses_in, strengths

PENALTY = 10  # the SVM's C
MOST_POINTS = 1000  # there is a machine for each pair of points, so a denser survey is merged into cells
SLOPES = (1, 2, 4, 8, 16, 32)  # tried for the sigmoid that turns a margin into a probability
SLOPE_TRIALS = 100


@dataclass(frozen=True, eq=False)
class PointSvm:
    """A machine with a Gaussian kernel for each pair of reference points."""

    points: Places
    addresses: Ints  # (access points,) sorted
    support: csr_array  # (vectors, access points)
    duals: csr_array  # (pairs, vectors)
    intercepts: Floats  # (pairs,)
    gamma: float
    slope: float = 1

    @classmethod
    def fit(cls, captures: Sequence[Capture]) -> Self:
        captures = [capture for capture in captures if capture.scan]
        if not captures or (point := reference_points(captures)).max() == 0:
            raise FloorfixError("this method needs a survey with WiFi scans at two places or more")
        scans = [capture.scan for capture in captures if capture.scan]
        addresses = addresses_in(scans)
        features = fingerprints(scans, addresses)
        variance = features.power(2).mean(axis=0) - features.mean(axis=0) ** 2
        gamma = 1 / float(max(variance.sum(), 1e-6))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of classes with one sample
            svc = SVC(C=PENALTY, gamma=gamma).fit(features, point)
        support = csr_array(svc.support_vectors_)
        svm = cls(Places.of(captures, point), addresses, support, *_by_pair(svc), gamma)
        return replace(svm, slope=svm._best_slope(scans, point))

    def likelihoods(self, scan: Scan | None) -> Floats | None:
        """Return (points,) that sum to 1, or None for a scan that shares nothing with the survey."""
        if scan is None:
            raise FloorfixError("this method needs a WiFi scan")
        return couple(self.margins(scan), self.slope) if np.isin(scan.address, self.addresses).any() else None

    def margins(self, scan: Scan) -> Floats:
        """Return (points, points): by how much the row's point beats the column's."""
        query = fingerprints([scan], self.addresses).toarray()[0]
        squared = self.support.power(2).sum(axis=1) - 2 * self.support @ query + query @ query
        upper = np.zeros((len(self.points),) * 2, np.float32)
        kernel = np.exp(-self.gamma * squared).astype(np.float32)
        upper[~np.tri(len(upper), dtype=bool)] = self.duals @ kernel + self.intercepts
        return upper - upper.T

    def _best_slope(self, scans: Sequence[Scan], point: Ints) -> float:
        """Without a scan's own point, the machines left never saw it: its neighbour should be likely."""
        neighbour = self.points.nearest(self.points.floor, self.points.xy, 2)[:, 1]
        fit = np.zeros(len(SLOPES))
        for index in np.random.default_rng(0).permutation(len(scans))[:SLOPE_TRIALS]:
            others = np.arange(len(self.points)) != point[index]
            margins = self.margins(scans[index])[others][:, others]
            wanted = np.flatnonzero(others) == neighbour[point[index]]
            fit += [np.log(couple(margins, slope) @ wanted + 1e-9) for slope in SLOPES]
        return SLOPES[fit.argmax()]

    def state(self) -> State:
        matrices = {"support": self.support, "duals": self.duals}
        parts = {name: [m.data, m.indices, m.indptr, list(m.shape)] for name, m in matrices.items()}
        return vars(self) | parts | {"points": vars(self.points)}

    @classmethod
    def restore(cls, state: State) -> Self:
        rebuilt: State = {
            name: csr_array(tuple(state[name][:3]), tuple(state[name][3]), copy=True)
            for name in ("support", "duals")
        }
        rebuilt["points"] = Places(**state["points"])
        return cls(**state | rebuilt)


def reference_points(captures: Sequence[Capture]) -> Ints:
    """Number each capture's reference point: its spot, or its cell if there are too many spots."""
    point, (floor, xy), cell = spots(captures), positions(captures), 0.5
    while point.max() >= max(MOST_POINTS, len(set(floor))):
        point = np.unique(np.c_[floor, (xy - xy.min(axis=0)) // cell], axis=0, return_inverse=True)[1]
        cell *= 1.25
    return point


def fingerprints(scans: Sequence[Scan], addresses: Ints) -> csr_array:
    """Return (scans, access points).

    Strengths are squared and scaled to unit length, since weak readings and a phone's gain mislead. On
    held-out parts of three real surveys, that lowered the error by 2 to 14%.
    """
    return normalize(strengths(scans, addresses).power(2))


def couple(margins: Floats, slope: float) -> Floats:
    """Turn margins between pairs into likelihoods: 1 / p(i) is the sum of every point's odds against i."""
    likelihood = 1 / np.exp(np.clip(-slope * margins, -60, 60)).sum(axis=1, dtype=float)
    return likelihood / likelihood.sum()


def _by_pair(svc: SVC) -> tuple[csr_array, Floats]:
    """Unpack scikit-learn's coefficients, where a vector has a row for each class but its own."""
    count, packed = len(svc.classes_), csr_array(svc.dual_coef_)
    packed.eliminate_zeros()
    row, vector = packed.tocoo().coords
    own = np.repeat(np.arange(count), svc.n_support_)[vector]
    other = row + (row >= own)
    first, second = np.minimum(own, other), np.maximum(own, other)
    pair = first * (2 * count - first - 3) // 2 + second - 1
    sign = -1 if count == 2 else 1  # with two classes, it favours the second
    shape = len(svc.intercept_), packed.shape[1]
    duals = csr_array((sign * packed.data, (pair.astype(np.int32), vector)), shape, np.float32)
    return duals, (sign * svc.intercept_).astype(np.float32)
