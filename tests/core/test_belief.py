import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from floorfix.core.belief import Belief
from floorfix.core.blas import one_blas_thread
from floorfix.core.capture import Capture
from floorfix.core.estimate import alternatives, estimate
from floorfix.core.holdout import splits
from floorfix.core.scan import parse_address
from floorfix.site.fusion import fuse


def scattered(random, count=5, doubt=0.01):
    weight = random.dirichlet(np.ones(count))
    return Belief(
        np.zeros(count, int),
        random.uniform(0, 8, (count, 2)),
        random.uniform(0.5, 2, count),
        weight,
        doubt=doubt,
    )


def at(x, floor=0, spread=1.0):
    return Belief(np.array([floor]), np.array([[x, 0.0]]), np.array([spread]), np.ones(1))


@given(st.integers(0, 2**32 - 1))
def test_the_radius_holds_95_in_100_samples_of_the_belief(seed):
    random = np.random.default_rng(seed)
    guess, drawn = estimate(belief := scattered(random)), random.choice(5, 4000, p=belief.weight)
    samples = random.normal(belief.xy[drawn], belief.spread[drawn, None])
    assert np.mean(np.hypot(*(samples - (guess.x, guess.y)).T) <= guess.radius) == pytest.approx(
        0.95, abs=0.03
    )


@given(st.integers(0, 2**32 - 1))
def test_fusion_is_the_product_of_the_densities(seed):
    random = np.random.default_rng(seed)
    a = scattered(random, doubt=0)
    b = scattered(random, doubt=0)
    floor = np.zeros(30, int)
    xy = random.uniform(2, 6, (30, 2))
    ratio = fuse(a, b, 100).density(floor, xy) / (a.density(floor, xy) * b.density(floor, xy))
    assert ratio == pytest.approx(ratio[0], rel=1e-6)


def test_signals_in_conflict_widen_the_radius_and_both_places_are_named():
    agreed, torn = fuse(at(0), at(1), 1000), fuse(at(0), at(40, floor=1), 1000)
    assert estimate(agreed).radius < estimate(at(0)).radius and estimate(agreed).x == pytest.approx(
        0.5, abs=0.01
    )
    assert estimate(torn).radius > 35 and estimate(torn).floor_probability == pytest.approx(0.5)
    assert [(place.floor, place.x) for place in alternatives(torn, estimate(torn))] == [(1, 40)]


@given(st.integers(0, 2**48 - 1), st.sampled_from([":", "-", ""]), st.booleans(), st.booleans())
def test_any_spelling_of_an_address_is_read(address, separator, upper, short):
    text = separator.join(
        format(octet, "x" if short and separator else "02x") for octet in address.to_bytes(6)
    )
    assert parse_address(text.upper() if upper else text) == address


@pytest.mark.parametrize("devices", [1, 6])
def test_no_held_out_spot_is_also_learned(devices):
    captures = [Capture(str(row), 0, row % 100, 0, device=str(row // 100 % devices)) for row in range(600)]
    parts = splits(captures)
    assert len(parts) == 5
    for kept, held in parts:
        assert not {captures[row].x for row in kept} & {captures[row].x for row in held}
        assert devices == 1 or not {captures[row].device for row in kept} & {
            captures[row].device for row in held
        }


def test_the_hosts_blas_threads_are_given_back():
    before = threadpool_info()
    with one_blas_thread() as alone, one_blas_thread() as also_alone:
        assert (alone, also_alone) == (True, False)
        assert any(pool["num_threads"] == 1 for pool in threadpool_info() if pool["user_api"] == "blas")
    assert threadpool_info() == before
