import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorfix.vision.retrieval import gallery as galleries
from floorfix.vision.retrieval.matching import match_corners, match_patches
from floorfix.vision.retrieval.views import length, pack, unpack
from floorfix.vision.retrieval.vocabulary import unit


@pytest.fixture(scope="module")
def gallery(office):
    return office.site.method.photos.gallery


@given(st.integers(0, 2**32 - 1), st.sampled_from([96, 128]))
def test_four_bits_keep_a_vectors_direction(seed, width):
    vectors = unit(np.random.default_rng(seed).normal(size=(50, width)))
    kept = unpack(packed := pack(vectors)) / length(packed)
    assert packed.nbytes == 25 * width and np.linalg.norm(kept - vectors, axis=1).mean() < 0.14


def test_likeness_is_the_cosine_of_the_sketches(gallery):
    bits = np.unpackbits(np.ascontiguousarray(gallery.views["signs"]).view(np.uint8), axis=2)
    sketches = unit(((2.0 * bits - 1) * gallery.views["words"][..., None]).reshape(len(gallery), -1))
    assert gallery.likeness(gallery.views[5]) == pytest.approx(sketches @ sketches[5], abs=1e-5)


def test_a_shortlist_keeps_the_likest_photos(gallery, monkeypatch):
    exact = [gallery.likeness(view).argsort()[-3:] for view in gallery.views[::8]]
    monkeypatch.setattr(galleries, "SHORTLIST", len(gallery) // 4)
    short = [gallery.likeness(view) for view in gallery.views[::8]]
    assert np.mean([row[best] > 0 for row, best in zip(short, exact)]) > 0.9
    assert all(np.count_nonzero(row) <= len(gallery) // 4 for row in short)


def test_a_photo_matches_itself_everywhere_and_another_hardly(gallery):
    view, others = gallery.views[0], gallery.views[[0, gallery.likeness(gallery.views[0]).argmin()]]
    patches, corners = match_patches(view, others), match_corners(view, others)
    assert patches.support[0].mean() > 0.8 and patches.support[1].mean() < 0.1
    assert np.mean(corners.own[0] == corners.other[0]) > 0.95
    assert corners.weight[0].sum() > 4 * corners.weight[1].sum()
