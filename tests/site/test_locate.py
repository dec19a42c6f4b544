"""Survey to site to fix, in a simulated building."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree

from floorfix import FloorfixError, Site, build
from floorfix.core.capture import Capture, positions
from floorfix.core.files import cache_folder
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import evaluate
from floorfix.simulation.building import Building
from floorfix.simulation.compare import compare
from floorfix.simulation.presets import PRESETS
from floorfix.survey.write import append


def jpeg(pixels):
    Image.fromarray(np.uint8(pixels)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@pytest.fixture(scope="module")
def storey():
    """One floor, surveyed every 1.5 m, and visitors who stand between the spots."""
    building = Building(replace(PRESETS["small"], floors=1, queries=24), 2)
    return building.survey(), building.queries()


@pytest.mark.parametrize("told", ["headings and a calibration", "neither"])
def test_a_photo_gives_the_position_between_the_spots_and_the_heading(storey, told):
    survey, queries = storey
    if told == "neither":
        survey = Survey([replace(capture, heading=np.nan) for capture in survey.captures])
    score = evaluate(build(survey), [replace(query, scan=None) for query in queries]).score
    nearest_spot = np.median(KDTree(positions(survey.captures)[1]).query(positions(queries)[1])[0])
    assert score.error_2d.median < 0.6 * nearest_spot and score.heading_error.median < 5
    assert score.answered >= 0.95 and score.radius_coverage >= 0.85


def test_photos_and_scans_may_be_surveyed_at_different_spots(storey):
    survey, queries = storey
    apart = [
        replace(c, scan=None) if row % 3 else replace(c, photos=()) for row, c in enumerate(survey.captures)
    ]
    results = compare(build(replace(survey, captures=apart)), queries)
    error = {name: result.score.error_2d.mean for name, result in results.items()}
    assert error["both"] < min(1.1 * error["photos"], 0.6 * error["WiFi"])


def test_the_order_of_the_photos_changes_only_the_heading(office):
    photos = office.queries[0].photos
    first, second = office.site.locate(photos), office.site.locate(photos[::-1])
    assert (second.floor, second.x, second.y) == pytest.approx((first.floor, first.x, first.y), abs=0.002)


def test_blank_and_foreign_photos_are_unknown_and_do_not_spoil_a_scan(office):
    black, query = jpeg(np.zeros((240, 320, 3))), office.queries[0]
    noise = jpeg(np.random.default_rng(0).integers(256, size=(30, 40, 3)).repeat(8, 0).repeat(8, 1))
    assert office.site.locate(black).reason == "the photo is blank"
    assert office.site.locate(noise).reason == "the photos match nothing in this site well enough"
    assert office.site.locate(noise).x is None and office.site.locate(noise, best_guess=True).x is not None
    heard = office.site.locate(wifi=query.scan)
    for photo in black, noise:
        both = office.site.locate(photo, query.scan)
        assert both.status == "ok" and np.hypot(both.x - heard.x, both.y - heard.y) < 1


@pytest.mark.parametrize("count", [1, 2, 10])
def test_a_tiny_survey_builds_and_is_cautious(office, count):
    site, spot = build(Survey(office.survey.captures[:count])), office.survey.captures[0]
    for fix in site.locate(spot.photos[0]), site.locate(wifi=spot.scan):
        assert fix.status == "ok" and max(np.hypot(fix.x - spot.x, fix.y - spot.y), 0.5) < fix.radius


def test_a_survey_of_blank_photos_at_one_spot_builds_and_answers_nothing(office):
    site = build(
        Survey([Capture(str(row), 0, 1, 1, photos=(jpeg(np.zeros((99, 99, 3))),)) for row in range(3)])
    )
    assert site.locate(office.queries[0].photos).status == "unknown"


def test_a_batch_equals_single_fixes_survives_a_bad_row_and_stores_no_query(office, cli, tmp_path):
    append(tmp_path / "queries", Survey(office.queries))
    bad = sorted((tmp_path / "queries").rglob("*.jpg"))[0]
    bad.write_bytes(bad.read_bytes()[:500])
    assert cli("locate", office.path, "--batch", tmp_path / "queries", "-o", tmp_path / "fixes.csv").code == 0
    with (tmp_path / "fixes.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [bad.name in row["reason"] for row in rows if row["status"] == "unknown"] == [True]
    for row, query in zip(rows, office.queries):
        alone = office.site.locate(query.photos, query.scan)
        assert row["status"] == "unknown" or (float(row["x"]), float(row["radius"])) == (
            alone.x,
            alone.radius,
        )


def test_a_query_leaves_nothing_in_the_cache(office, tmp_path, monkeypatch):
    office.site.locate(office.queries[0].photos)
    monkeypatch.setenv("FLOORFIX_CACHE", str(tmp_path))
    assert office.site.locate(office.queries[1].photos).status == "ok" and not any(cache_folder().iterdir())


def test_a_build_is_repeatable_and_its_file_answers_alike(office, cli, tmp_path):
    build(office.survey, tmp_path / "again.site")
    assert (tmp_path / "again.site").read_bytes() == office.path.read_bytes()
    query = office.queries[0]
    assert Site.open(office.path).locate(query.photos, query.scan) == office.site.locate(
        query.photos, query.scan
    )
    assert "dinov2-small" in json.dumps(office.site.created_with)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[: len(content) // 2], "truncated or damaged"),
        (lambda content: b"id,floor,x,y\n", "not a site file"),
        (lambda content: content.replace(b'"floorfix":"1', b'"floorfix":"9', 1), "a newer floorfix"),
    ],
)
def test_a_bad_site_file_is_named(radio, tmp_path, damage, message):
    (tmp_path / "bad.site").write_bytes(damage(radio.path.read_bytes()))
    with pytest.raises(FloorfixError, match=f"bad.site: .*{message}"):
        Site.open(tmp_path / "bad.site")


def test_a_failed_build_leaves_the_old_site(radio, tmp_path):
    (path := tmp_path / "old.site").write_bytes(old := radio.path.read_bytes())
    with pytest.raises(FloorfixError, match="not a JPEG"):
        build(Survey([Capture("a", 0, 0, 0, photos=(b"junk",))]), path)
    assert path.read_bytes() == old and list(tmp_path.iterdir()) == [path]


def test_a_photo_that_matches_nothing_does_not_shrink_a_scans_radius(office):
    Image.effect_noise((320, 240), 64).save(noise := io.BytesIO(), "JPEG")
    for query in office.queries[:3]:
        both, alone = office.site.locate(noise.getvalue(), query.scan), office.site.locate(wifi=query.scan)
        assert both.radius == pytest.approx(alone.radius, rel=0.1)


def test_nine_photos_are_refused(office):
    with pytest.raises(FloorfixError, match="at most 8 photos, not 9"):
        office.site.locate(office.queries[0].photos[:1] * 9)
