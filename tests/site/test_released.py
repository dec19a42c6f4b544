"""A site of a simulated office, as the release that began each format wrote it, and what it then answered."""

import json
import lzma
from pathlib import Path

import pytest

from floorfix import Site
from floorfix.site.store import FORMAT

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_it_opens_and_answers_as_it_did(number, tmp_path):
    (tmp_path / "old.site").write_bytes(lzma.decompress((RELEASED / f"format-{number}.site.xz").read_bytes()))
    site, then = (
        Site.open(tmp_path / "old.site"),
        json.loads((RELEASED / f"format-{number}.json").read_text()),
    )
    by_scan, by_photo = site.locate(wifi=then["scan"]), site.locate(RELEASED / "photo.jpg", best_guess=True)
    for fix, expected in (by_scan, then["by_scan"]), (by_photo, then["by_photo"]):
        assert {name: getattr(fix, name) for name in expected} == pytest.approx(expected, abs=0.2)
    assert list(site.route((0, "Lounge"), (1, "Lounge")).directions) == then["route"]
