import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorfix import build
from floorfix.core.capture import Capture
from floorfix.vision import groundwork, training


@pytest.fixture
def builds(office, tmp_path, monkeypatch):
    """Build some captures. Returns the site's bytes, and whether a vocabulary had to be learned."""
    monkeypatch.setattr(groundwork, "SMALL", 0)
    monkeypatch.setattr(groundwork, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(training, "TRIALS", 20)

    def run(captures):
        monkeypatch.setattr(training, "_groups", spy := Mock(wraps=groups))
        build(replace(office.survey, captures=captures, links=[]), tmp_path / "my.site")
        return (tmp_path / "my.site").read_bytes(), spy.called

    groups = training._groups
    return run


@pytest.fixture(scope="module")
def singles(office):
    captures = [replace(c, photos=c.photos[:1], scan=None) for c in office.survey.captures if c.photos]
    return captures[:35]


def test_a_rebuild_after_an_addition_gives_the_same_site_as_a_build_from_nothing(builds, singles, tmp_path):
    builds(singles[:33])
    again, learned = builds(singles)
    shutil.rmtree(tmp_path / "surveys")
    assert not learned and builds(singles) == (again, True)


@pytest.mark.parametrize("change", [{"x": 3.3}, {"heading": 12.0}, {"floor": 5}, "photo", "damage"])
def test_groundwork_is_laid_again_when_it_no_longer_holds(builds, singles, tmp_path, change):
    builds(captures := singles[:8])
    [kept] = (tmp_path / "surveys").iterdir()
    if change == "damage":
        kept.write_bytes(kept.read_bytes()[:5000])
    else:
        captures[3] = replace(captures[3], **{"photos": singles[9].photos} if change == "photo" else change)
    assert builds(captures)[1] and list(kept.parent.iterdir()) == [kept]


@given(st.lists(st.integers(1, 8), min_size=1, max_size=20), st.integers(1, 100))
def test_the_first_captures_hold_most_of_the_photos(counts, times):
    captures = [Capture(photos=(b"",) * count) for count in counts * times]
    kept = sum(len(capture.photos) for capture in groundwork.first_captures(captures))
    whole = sum(counts) * times
    assert kept == whole if whole < 512 else kept > whole * 8 / 9
