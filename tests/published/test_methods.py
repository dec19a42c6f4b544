"""Every method through the commands. GLN runs on ResNet-50, in place of the paper's ResNet-152."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsRegressor

from floorfix import Settings, Site, build
from floorfix.core.errors import FloorfixError
from floorfix.core.survey import Survey
from floorfix.published import METHODS

GLN = {"backbone": "microsoft/resnet-50", "augmentations": "1", "epochs": "100", "plan_steps": "300"}
JVWL = {"size": "32", "width": "4", "steps": "4", "tuning_steps": "2"}
OPTIONS = {name: GLN for name in METHODS if name.startswith("gln")} | {"jvwl": JVWL, "knn": {"k": "1"}}


def run_without(package, *arguments):
    program = f"import sys; sys.modules[{package!r}] = None; from floorfix.cli import main; main()"
    return subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)


def flags(method):
    return ["--method", method, *(f"--set={name}={value}" for name, value in OPTIONS.get(method, {}).items())]


def built(survey, method, **options):
    return build(survey, method=method, settings=Settings(options=OPTIONS.get(method, {}) | options))


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_site_finds_a_second_visit(method, cli, folders, tmp_path):
    path = tmp_path / "a.site"
    assert cli("build", folders / "survey", "-o", path, *flags(method)).code == 0
    score = json.loads(cli("evaluate", path, folders / "queries", "--json").out)
    assert score["answered"] == 1
    # Unit-length coordinates tell only the direction from the centre, and so confuse neighbours.
    assert score["error_3d"]["mean"] <= (2 if method == "gln-coord" else 0)


def test_rotations_find_a_ring_that_starts_at_another_view(survey, queries):
    site = built(survey, "gln", rotations="true")
    fixes = [site.locate(query.photos[1:] + query.photos[:1]) for query in queries]
    assert [(fix.floor, fix.x) for fix in fixes] == [(query.floor, query.x) for query in queries]
    assert fixes[0].matches == site.locate(queries[0].photos).matches


@pytest.mark.parametrize(("method", "scored"), [("gln", False), ("gln-zs", True)])
def test_only_zero_shot_ranks_places_without_signals(method, scored, survey, queries):
    captures = [replace(c, photos=(), scan=None) if c.id == "0-1" else c for c in survey.captures]
    site = built(Survey(captures), method, epochs="2")
    assert ("0-1" in site.locate(queries[1].photos).matches) == scored
    with pytest.raises(FloorfixError, match="as many photos as each capture of its survey, 3, not 2"):
        site.locate(queries[0].photos[:2])


def test_jvwl_runs_without_wifi_and_with_a_new_floor(folders, queries, tmp_path):
    built(folders / "photos-only", "jvwl", new_floor="1").save(tmp_path / "a.site")
    site = Site.open(tmp_path / "a.site")
    fixes = [site.locate(query.photos[1]) for query in queries]
    assert [(fix.floor, fix.x) for fix in fixes] == [(query.floor, query.x) for query in queries]


@pytest.mark.parametrize("method", ["jvwl", "wifi-then-match"])
def test_a_query_that_lacks_a_signal_is_told_so(method, survey, queries):
    site = built(survey, method)
    with pytest.raises(FloorfixError, match="needs a WiFi scan"):
        site.locate(queries[0].photos)
    with pytest.raises(FloorfixError, match="needs a photo"):
        site.locate(wifi=queries[0].scan)
    fix = site.locate(queries[0].photos, {"0a:00:00:00:00:00": -50})
    assert (fix.status, fix.reason) == ("unknown", "the scan has no access point of this site")


@pytest.mark.parametrize(
    ("method", "folder", "more", "message"),
    [
        ("gln", "wifi-only", [], "needs photos"),
        ("jvwl", "wifi-only", [], "needs photos"),
        ("wifi-then-match", "wifi-only", [], "needs photos"),
        ("wifi-then-match", "photos-only", [], "needs WiFi scans"),
        ("knn", "photos-only", [], "needs WiFi scans"),
        ("svm", "photos-only", [], "WiFi scans at two places"),
        ("svm", "survey", ["--set=epochs=3"], "epochs=3: this method has no such option"),
        ("gln", "survey", ["--set=epochs=many"], "epochs=many: Input should be a valid integer"),
        ("jvwl", "survey", ["--set=size=50"], "size=50: Input should be a multiple of 16"),
        ("jvwl", "survey", ["--set=preset=best"], "preset=best: Input should be 'quick' or 'paper'"),
        ("jvwl", "survey", ["--set=new_floor=7"], "new_floor=7: the survey needs photos on that floor"),
    ],
)
def test_bad_input_is_named(method, folder, more, message, cli, folders, tmp_path):
    run = cli("build", folders / folder, "-o", tmp_path / "a.site", *flags(method), *more)
    assert run.code and message in run.err
    assert not (tmp_path / "a.site").exists()


def test_a_survey_with_uneven_views_names_the_capture(survey):
    first, *rest = survey.captures
    with pytest.raises(FloorfixError, match=r"capture 0-0 has 2: .* most have 3"):
        built(Survey([replace(first, photos=first.photos[:2]), *rest]), "gln")


def test_a_folder_that_holds_no_backbone_is_named(survey, tmp_path):
    with pytest.raises(FloorfixError, match="cannot load the backbone"):
        built(survey, "gln", backbone=str(tmp_path))


def test_knn_agrees_with_scikit_learn(survey, queries):
    def rows(captures):
        return np.array([(1 + capture.scan.rssi / 105) ** np.e for capture in captures])

    theirs = KNeighborsRegressor(3, weights="distance", metric="braycurtis")
    theirs.fit(rows(survey.captures), [capture.x for capture in survey.captures])
    fixes = built(survey, "knn", k="3").locate_all(queries)
    assert [fix.x for fix in fixes] == pytest.approx(theirs.predict(rows(queries)), abs=1e-3)


def test_without_the_extra_a_study_compares_the_methods_that_need_none(folders):
    run = run_without("transformers", "study", folders / "wifi-only", folders / "queries")
    assert run.returncode == 0 and all(f"`{name}`" in run.stdout for name in ("default", "svm", "knn"))


def test_without_torch_the_message_says_what_to_install(folders, tmp_path):
    run = run_without("torch", "build", folders / "survey", "-o", tmp_path / "a.site", "--method", "jvwl")
    assert run.returncode == 1
    assert "install the `published` extra" in run.stderr and "Traceback" not in run.stderr
