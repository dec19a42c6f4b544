"""The smaller real sets, against the best references that were run on them."""

import csv

import numpy as np
import pytest

from benchmarks.accuracy import reheard
from floorfix import build, read_queries, read_survey
from floorfix.core.capture import Capture
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import evaluate


@pytest.mark.parametrize("name", ["supermarket-sparse", "night", "uji", "wifine", "tut1", "dsi", "library"])
def test_the_reference_is_clearly_beaten_and_the_radii_hold(data, name):
    with (data / "references.csv").open() as file:
        wanted = next(row for row in csv.DictReader(file) if row["set"] == name)
    site = build(data / name / "survey")
    score = evaluate(site, read_queries(data / name / "queries", with_positions=True)).score
    # Processors round int8 products differently, which moves a few far-off answers and so the mean.
    assert score.error_2d.mean <= (float(wanted["target_mean"]) + float(wanted["reference_mean"])) / 2
    assert round(100 * score.floor_accuracy, 1) >= float(wanted["reference_floor"])  # given to one decimal
    assert score.answered >= 0.95 and score.radius_coverage >= 0.9


def test_a_supermarket_does_not_answer_a_museums_photos(data):
    site = build(data / "supermarket-sparse/survey")
    photos = sorted((data / "museum/queries/photos").iterdir())
    fixes = site.locate_all([Capture(photos=(photo,)) for photo in photos[::7]])
    assert np.mean([fix.status == "ok" for fix in fixes]) < 0.05


@pytest.mark.parametrize("spots", [6, 30])
def test_a_site_of_one_room_does_not_answer_other_buildings_photos(data, spots):
    captures = read_survey(data / "museum/survey").captures
    room = sorted(captures, key=lambda c: np.hypot(c.x - captures[40].x, c.y - captures[40].y))[:spots]
    site = build(Survey(room))
    others = [read_queries(data / name / "queries") for name in ("night", "corridors", "supermarket")]
    strangers = [query for queries in others for query in queries[:: len(queries) // 20]]
    assert np.mean([fix.status == "ok" for fix in site.locate_all(strangers)]) <= 0.1
    assert all(fix.status == "ok" for fix in site.locate_all(room[:3]))


def test_lost_access_points_and_a_weak_phone_cost_a_mall_little(data):
    survey, queries = (
        read_survey(data / "mall/survey"),
        read_queries(data / "mall/queries", with_positions=True),
    )
    site = build(Survey([capture for capture in survey.captures if capture.floor == 0]))
    queries = [query for query in queries if query.floor == 0]
    before, after = (evaluate(site, each).score.error_2d.mean for each in (queries, list(reheard(queries))))
    assert after < 1.2 * before
