import numpy as np
import pytest
from pytest import approx
from sklearn.svm import SVC

from floorfix.core.capture import Capture
from floorfix.core.scan import Scan
from floorfix.published.jvwl.svm import MOST_POINTS, PENALTY, PointSvm, couple, fingerprints, reference_points


def features(rssi):
    return (rssi + 105) ** 2 / np.linalg.norm((rssi + 105) ** 2)


@pytest.mark.parametrize("points", [2, 5])
def test_equation_1_has_the_margins_of_scikit_learn(points):
    random, addresses = np.random.default_rng(points), np.arange(4)
    point = np.repeat(np.arange(points), 3)
    rssi = random.uniform(-90, -40, (points, 4))[point] + random.normal(0, 3, (len(point), 4))
    svm = PointSvm.fit([Capture(x=float(x), y=0, scan=Scan(addresses, row)) for x, row in zip(point, rssi)])
    svc = SVC(C=PENALTY, gamma=svm.gamma, decision_function_shape="ovo").fit(list(map(features, rssi)), point)
    for row in rssi + random.normal(0, 2, rssi.shape):
        scan, query = Scan(addresses, row), [features(row)]
        expected = svc.decision_function(query).ravel() * (-1 if points == 2 else 1)
        assert svm.margins(scan)[np.triu_indices(points, 1)] == approx(expected, abs=1e-3)
        assert svm.likelihoods(scan).sum() == approx(1)
        assert svm.likelihoods(scan).argmax() == svc.predict(query)[0]


def test_coupling_recovers_the_likelihoods_behind_consistent_odds():
    logs = np.log([0.5, 0.3, 0.2])
    assert couple((logs[:, None] - logs) / 4, slope=4) == approx([0.5, 0.3, 0.2])


def test_repeated_scans_are_averaged_and_strangers_ignored():
    scan = Scan(np.array([7, 3, 7, 9]), np.array([-32.0, -84, -52, -30]))
    assert fingerprints([scan], np.array([3, 5, 7])).toarray()[0] == approx(
        features(np.array([-84, -105, -42]))
    )


def test_a_dense_survey_is_merged_into_cells_within_each_floor():
    captures = [Capture(floor=floor, x=0.1 * step, y=0) for floor in (0, 1) for step in range(1500)]
    point = reference_points(captures)
    assert point.max() + 1 == 600 <= MOST_POINTS
    assert not set(point[:1500]) & set(point[1500:])
