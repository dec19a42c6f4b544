import json
from itertools import product

import pytest
from sample_files import hall, write

from floorfix import build


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    build(
        hall(folder / "survey", list(product([0, 1], range(0, 41, 4), range(0, 21, 4)))), folder / "hall.site"
    )
    hall(folder / "queries", list(product([0, 1], range(2, 40, 8), [6, 14])), seed=1)
    return folder


def test_the_figures_agree_with_the_fixes_of_a_batch(cli, folder):
    run = cli("evaluate", folder / "hall.site", folder / "queries", "--json", "--report", folder / "r.html")
    fixes = json.loads(cli("locate", folder / "hall.site", "--batch", folder / "queries", "--json").out)
    truths = product([0, 1], range(2, 40, 8), [6, 14])
    errors = [abs(complex(fix["x"] - x, fix["y"] - y)) for fix, (_, x, y) in zip(fixes, truths, strict=True)]
    assert json.loads(run.out)["error_2d"]["mean"] == pytest.approx(sum(errors) / 20)
    assert "Floor confusion" in (folder / "r.html").read_text("utf-8")


def test_a_lone_survey(cli, folder):
    run = cli("evaluate", folder / "survey", "--report", folder / "lone.html")
    assert "Right floor" in run.out and "Holding out" in run.err
    assert "held out of the survey" in (folder / "lone.html").read_text("utf-8")


def test_queries_that_cannot_be_placed_are_counted(cli, folder, tmp_path):
    write(tmp_path, {"captures.csv": "id,floor,x,y,photos\na,0,1,1,gone.jpg\nb,0,2,2,\nc,,,,\n"})
    run = cli("evaluate", folder / "hall.site", tmp_path, "--json", "--report", tmp_path / "r.html")
    assert [json.loads(run.out)[key] for key in ("queries", "answered", "floor_accuracy")] == [2, 0, 0]
    assert "gone.jpg does not exist" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hall.site"], "give queries"),
        (["hall.site", "queries", "--report", "hall.site"], "ends in .html"),
        (["hall.site", "queries", "--method", "svm"], "is built already"),
    ],
)
def test_messages(cli, folder, monkeypatch, arguments, message):
    monkeypatch.chdir(folder)
    run = cli("evaluate", *arguments)
    assert run.code == 1 and message in run.err
