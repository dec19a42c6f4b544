"""`floorfix study`, on the small survey of the published methods."""

import json

import pytest
from PIL import Image

TINY = ["--set=size=32", "--set=width=4", "--set=steps=2", "--set=tuning_steps=1"]


def rows(text):
    """The first table of the output, as a dictionary a row."""
    lines = text.split("\n\n")[1].splitlines()
    headings, _, *cells = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
    return [dict(zip(headings, row)) for row in cells]


def test_methods_are_compared_in_tables_and_a_plot(cli, folders, tmp_path):
    methods = ["-m", "svm", "-m", "jvwl:decision=hard,best_areas=2"]
    run = cli("study", folders / "survey", folders / "queries", *methods, *TINY, "-o", tmp_path)
    svm, jvwl = rows(run.out)
    assert (svm["method"], svm["mean"], svm["floor %"]) == ("svm", "0.00", "100.0")
    assert (jvwl["method"], jvwl["mean on right floor"]) == ("jvwl:decision=hard,best_areas=2", "0.00")
    assert (tmp_path / "compare.md").read_text("utf-8") == run.out
    saved = json.loads((tmp_path / "compare.json").read_text())
    assert 0 < saved[0]["site_bytes"] < saved[1]["site_bytes"]
    assert all(row["build_seconds"] > 0 and row["seconds_per_query"] > 0 for row in saved)
    assert Image.open(tmp_path / "compare-cdf.png").size == (1100, 400)


def test_a_method_that_names_only_seen_places_is_a_step_off_at_unseen_ones(cli, folders):
    [row] = json.loads(cli("study", folders / "survey", "--study=unseen", "-m", "svm", "--json").out)
    assert (row["queries"], row["error_2d"]["mean"], row["recall"]["1"]) == (4, 3, 0)


@pytest.mark.parametrize(("study", "cases", "tried"), [("grid", 3, 8), ("few-shot", 4, 4), ("sweep", 6, 4)])
def test_a_study_of_several_cases_also_draws_their_trend(study, cases, tried, cli, folders, tmp_path):
    arguments = ["--study", study, "-m", "jvwl", *TINY, "--json", "-o", tmp_path]
    results = json.loads(cli("study", folders / "survey", folders / "queries", *arguments).out)
    assert [row["queries"] for row in results] == [tried] * cases
    assert Image.open(tmp_path / f"{study}-trend.png").size == (1300, 400)


def test_a_method_that_does_not_suit_is_left_out_with_its_reason(cli, folders):
    run = cli("study", folders / "wifi-only", "-m", "jvwl", "-m", "svm")
    assert [row["method"] for row in rows(run.out)] == ["svm"]
    assert "left out jvwl: this method needs photos" in run.err
    run = cli("study", folders / "survey", folders / "photos-only", "-m", "svm")
    assert run.code and "it placed no query: this method needs a WiFi scan" in run.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "lstm"], "there is no method 'lstm'"),
        (["-m", "jvwl:hard"], "METHOD:NAME=VALUE"),
        (["-m", "jvwl:decision=firm"], "decision=firm"),
        (["--set", "epochs=3"], "none of these methods has the option epochs"),
    ],
)
def test_a_mistake_is_named_before_any_work(arguments, message, cli, tmp_path):
    run = cli("study", tmp_path / "missing", "-m", "svm", *arguments)
    assert run.code and message in run.err
