"""The smaller real sets, against the best references that were run on them."""

import csv

import numpy as np
import pytest

from floorfix import build, read_queries
from floorfix.core.capture import Capture
from floorfix.evaluation.evaluate import evaluate


@pytest.mark.parametrize("name", ["supermarket-sparse", "night", "uji", "wifine", "tut1", "dsi", "library"])
def test_the_reference_is_clearly_beaten_and_the_radii_hold(data, name):
    with (data / "references.csv").open() as file:
        wanted = next(row for row in csv.DictReader(file) if row["set"] == name)
    site = build(data / name / "survey")
    score = evaluate(site, read_queries(data / name / "queries", with_positions=True)).score
    # Processors round int8 products differently, which moves a few far-off answers and so the mean.
    assert score.error_2d.mean <= (float(wanted["target_mean"]) + float(wanted["reference_mean"])) / 2
    assert 100 * score.floor_accuracy >= float(wanted["reference_floor"])
    assert score.answered >= 0.95 and score.radius_coverage >= 0.9


def test_a_supermarket_does_not_answer_a_museums_photos(data):
    site, photos = (
        build(data / "supermarket-sparse/survey"),
        sorted((data / "museum/queries/photos").iterdir()),
    )
    fixes = site.locate_all([Capture(photos=(photo,)) for photo in photos[::7]])
    assert np.mean([fix.status == "ok" for fix in fixes]) < 0.05
