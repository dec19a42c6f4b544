import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import settings

from floorfix import build
from floorfix.cli import main
from floorfix.core.floor import Georeference
from floorfix.core.progress import log
from floorfix.core.survey import Survey
from floorfix.simulation.building import Building
from floorfix.simulation.presets import PRESETS
from floorfix.survey.write import append

DESIGN = replace(PRESETS["small"], floors=2, queries=8)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which are not part of the repository."""
    folder = Path(os.environ.get("FLOORFIX_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("real data is not here; FLOORFIX_DATA names its folder")
    return folder


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def cli():
    """Run the command in this process. A traceback fails the test."""

    def run(*arguments):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as stop:
                code = stop.code or 0
            finally:
                log.handlers.clear()
                log.setLevel(0)
            if isinstance(code, str):
                print(code, file=sys.stderr)
                code = 1
        return Run(code, out.getvalue(), err.getvalue())

    return run


@pytest.fixture(scope="session")
def radio(tmp_path_factory):
    """A site with WiFi and plans, which builds in a moment."""
    building, path = Building(DESIGN, 1), tmp_path_factory.mktemp("radio") / "radio.site"
    survey = replace(building.survey(photos=False), georeference=Georeference(51.5, -0.12, 90))
    return SimpleNamespace(
        path=path, survey=survey, site=build(survey, path), queries=building.queries(photos=False)
    )


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """A site with photos too, and a folder of queries."""
    building = Building(replace(DESIGN, spacing=3.0, query_photos=2), 1)
    folder = tmp_path_factory.mktemp("office")
    survey, queries, path = building.survey(), building.queries(), folder / "office.site"
    append(folder / "queries", Survey(queries))
    return SimpleNamespace(
        path=path, survey=survey, site=build(survey, path), queries=queries, samples=folder / "queries"
    )
