import numpy as np
import pytest

from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture
from floorfix.core.estimate import estimate
from floorfix.site.calibration import calibrate


def trials(seed, understated, right_floor):
    """Beliefs that claim 99% for floor 0, and a spread that is wrong by a factor."""
    random = np.random.default_rng(seed)
    for x, spread in enumerate(random.uniform(0.5, 4, 600)):
        xy = np.tile(random.normal((x, 0), spread * understated), (2, 1))
        belief = Belief(np.arange(2), xy, np.full(2, spread), np.array([0.99, 0.01]), basis="wifi")
        yield Trial(Capture("", int(random.random() > right_floor), x, 0), belief)


@pytest.mark.parametrize(("understated", "right_floor"), [(1, 0.99), (3, 0.8)])
def test_radii_and_floor_probabilities_hold_on_new_trials(understated, right_floor):
    calibration = calibrate(list(trials(0, understated, right_floor)))["wifi"]
    guesses = [(truth, estimate(belief)) for truth, belief in trials(1, understated, right_floor)]
    inside = [
        np.hypot(guess.x - truth.x, guess.y) <= calibration.radius(guess.radius) for truth, guess in guesses
    ]
    assert np.mean(inside) == pytest.approx(0.95, abs=0.025)
    assert calibration.floor_probability(0.99) == pytest.approx(right_floor, abs=0.04)
