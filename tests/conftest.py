import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from floorfix.cli import main
from floorfix.core.progress import log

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
