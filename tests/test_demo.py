import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest

from floorfix import read_survey
from floorfix.core.capture import positions
from floorfix.simulation.building import Building
from floorfix.simulation.demo import demo
from floorfix.simulation.presets import PRESETS
from floorfix.simulation.robot import CAMERA_MOUNT, Drive

PAGES = [Path(__file__).parents[1] / "README.md", *sorted(Path(__file__).parents[1].glob("docs/*.md"))]
DESIGN = replace(PRESETS["small"], spacing=3.5, queries=9)  # the demo's building, surveyed in less time


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "my demo"
    demo(folder, design=DESIGN)
    return folder


def test_the_survey_from_slam_is_within_10_cm_of_the_truth(folder):
    captures = read_survey(folder / "survey").captures
    for floor in range(DESIGN.floors):
        shots = [capture for capture in captures if capture.floor == floor and capture.photos]
        times = np.array([shot.time for shot in shots])
        truth = Drive(Building(DESIGN), floor).positions(times, CAMERA_MOUNT)[:, :2]
        assert len(shots) > 30 and np.linalg.norm(positions(shots)[1] - truth, axis=1).max() < 0.1


def test_a_second_run_keeps_the_files_and_its_suggestions_work(cli, folder):
    built = (folder / "office.site").stat().st_mtime_ns
    run = cli("demo", "-o", folder)
    assert run.code == 0 and (folder / "office.site").stat().st_mtime_ns == built
    lines = run.out.splitlines()
    assert {"WiFi", "photos", "both"} <= {line.split()[0] for line in lines if "%" in line}
    assert "simulated" in run.out and "Simulated office" in (folder / "report.html").read_text("utf-8")
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("  floorfix ")]
    assert [cli(*command).code for command in commands if "--serve" not in command] == [0] * 4


def test_the_sample_is_located_in_the_lounge_upstairs(cli, folder):
    photos = sorted(folder.glob("photo-*.jpg"))
    fix = json.loads(
        cli("locate", folder / "office.site", *photos, "--wifi", folder / "scan.json", "--json").out
    )
    assert (len(photos), fix["floor"]) == (4, 1)
    assert np.hypot(fix["x"] - 6.75, fix["y"] - 2.25) < min(fix["radius"], 2.5)


def test_serve_offers_sample_photos(folder):
    command = [sys.executable, "-m", "floorfix", "demo", "-o", folder, "--serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            words = (word for line in server.stdout for word in line.split())
            address = next(word for word in words if word.startswith("http://")).rstrip("/")
            with urlopen(f"{address}/v1/samples", timeout=60) as answer:
                samples = json.load(answer)
        finally:
            server.terminate()
    assert [(len(each["photos"]), bool(each["wifi"])) for each in samples] == [(1, True)] * DESIGN.queries


def test_offline_and_without_the_model_it_says_how_to_supply_it(tmp_path):
    empty = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), "FLOORFIX_ENCODER": ""}
    command = [sys.executable, "-m", "floorfix", "demo"]
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | empty, capture_output=True, text=True)
    assert run.returncode and "--encoder" in run.stderr and "Traceback" not in run.stderr
    assert not (tmp_path / "demo").exists()


def test_a_folder_in_use_is_left_alone(cli, tmp_path):
    (tmp_path / "office.site").write_text("mine")
    run = cli("demo", "-o", tmp_path)
    assert run.code and "not empty" in run.err and (tmp_path / "office.site").read_text() == "mine"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_examples_run_and_its_links_lead_somewhere(page, folder, tmp_path):
    """`sh` and `python` blocks are run. `console` and `text` blocks need a server, or users' own files."""
    shutil.copytree(folder, tmp_path / "demo")
    text, path = page.read_text("utf-8"), f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for language, runner in ("sh", ["sh", "-ec"]), ("python", [sys.executable, "-c"]):
        script = "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
        run = subprocess.run(
            [*runner, script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
        )
        assert run.returncode == 0, run.stderr.decode()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (file or page.name)
        assert target.is_file(), file
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
