"""JVWL's equations 2 to 18, each against an example worked by hand."""

import io
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from pytest import approx

from floorfix.core.capture import Capture
from floorfix.core.scan import Scan
from floorfix.published.jvwl.areas import Areas, best_areas, partition
from floorfix.published.jvwl.baselines import count_matches
from floorfix.published.jvwl.method import Jvwl
from floorfix.published.options import JvwlOptions
from floorfix.published.places import Places

LIKELIHOODS = np.array([0.25, 0.35, 0.3, 0.1])  # of four reference points,
OF_POINT = np.array([0, 0, 1, 2])  # in three areas, whose likelihoods are then 0.6, 0.3 and 0.1


def test_equations_2_and_3_sum_the_points_of_each_area():
    assert best_areas(LIKELIHOODS, OF_POINT, np.arange(3), count=3) == approx([0.6, 0.3, 0.1])


def test_equations_4_to_9_keep_the_photos_of_the_best_areas():
    assert best_areas(LIKELIHOODS, OF_POINT, np.array([2, 1, 0, 0]), count=2) == approx([0, 0.3, 0.6, 0.6])


def test_an_area_without_photos_does_not_use_up_a_choice():
    assert best_areas(LIKELIHOODS, OF_POINT, np.array([1, 2]), count=1) == approx([0.3, 0])


def test_areas_are_compact_and_stay_on_one_floor():
    xy = np.array([(0, 0), (1, 0), (20, 0), (21, 0), (0, 0)], float)
    a, b, c, d, above = partition(Places(list("abcde"), np.array([0, 0, 0, 0, 1]), xy), per_floor=2)
    assert a == b and c == d and len({a, c, above}) == 3


class FixedSvm:
    def likelihoods(self, scan):
        return LIKELIHOODS


def red():
    file = io.BytesIO()
    Image.new("RGB", (40, 40), (255, 0, 0)).save(file, "PNG")
    return file.getvalue()


def jvwl(cosines, decision, floor=(0, 0, 0)):
    """Three places, one in each area, whose vectors make these cosines with the colour of a red photo."""
    along, across = np.array([1, -1, -1]) / 3**0.5, np.array([0, 1, -1]) / 2**0.5
    vectors = np.array([cosine * along + (1 - cosine**2) ** 0.5 * across for cosine in cosines], np.float32)
    return Jvwl(
        JvwlOptions.parse({"size": "32", "grid": "1", "decision": decision}),
        {0: torch.nn.Identity()},
        Places(list("abc"), np.array(floor), np.array([(0, 0), (5, 0), (10, 0)], float)),
        np.arange(3),
        vectors,
        Areas(FixedSvm(), OF_POINT, np.arange(3), best=2),
    )


QUERY = Capture(photos=(red(),), scan=Scan(np.array([1]), np.array([-50.0])))


@pytest.mark.parametrize(
    ("cosines", "decision", "ranked"),
    [
        ((0.7, 0.8, 1), "hard", "ba"),  # 0.3 > 0.2, and the perfect match lies outside the best areas
        ((0.7, 0.8, 1), "soft", "ab"),  # 0.3 / 0.6 < 0.2 / 0.3
        ((0.7, 0.9, 1), "soft", "ba"),  # 0.3 / 0.6 > 0.1 / 0.3
    ],
)
def test_equations_10_to_18_divide_the_distance_by_the_areas_likelihood(cosines, decision, ranked):
    assert jvwl(cosines, decision).believe(QUERY).matches == tuple(ranked)


def test_each_floor_reads_the_query_with_its_own_encoder():
    method = jvwl((0.5, -0.9, 1), "hard", floor=(0, 1, 1))
    belief = replace(method, encoders={0: torch.nn.Identity(), 1: torch.neg}).believe(QUERY)
    assert (belief.floor.tolist(), belief.matches) == ([1], ("b", "a"))


def test_a_match_counts_only_if_it_is_clear_and_only_once():
    stored = np.array([[0], [100], [110]], np.uint8)
    assert count_matches(np.array([[1], [2], [105]], np.uint8), stored) == 1
    assert count_matches(np.empty((0, 1), np.uint8), stored) == count_matches(stored, stored[:1]) == 0
