import os
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version

import pytest

from floorfix import build
from floorfix.core.survey import Survey
from floorfix.survey.write import append


@pytest.mark.parametrize("name", ["my.site", "queries/captures.csv", "queries/../queries/WIFI.csv"])
def test_fixes_never_replace_the_site_or_a_surveys_table(radio, cli, tmp_path, name):
    append(tmp_path / "queries", Survey(radio.queries))
    site = shutil.copy(radio.path, tmp_path / "my.site")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    run = cli("locate", site, "--batch", tmp_path / "queries", "-o", tmp_path / name)
    assert run.code and "choose another" in run.err
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_earlier_fixes_are_replaced(radio, cli, tmp_path):
    append(tmp_path, Survey(radio.queries))
    for _ in range(2):
        assert cli("locate", radio.path, "--batch", tmp_path, "-o", tmp_path / "fixes.csv").code == 0


def test_a_name_that_the_console_cannot_show_is_escaped(radio, tmp_path):
    build(replace(radio.survey, name="咖啡"), tmp_path / "my.site")
    command = [sys.executable, "-m", "floorfix", "info", tmp_path / "my.site"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert run.returncode == 0 and run.stdout.startswith(rb"Site \u5496\u5561")


def test_the_version(cli):
    assert cli("--version")[:2] == (0, f"floorfix {version('floorfix')}\n")
