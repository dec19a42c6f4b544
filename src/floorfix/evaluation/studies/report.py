"""A study's results as files: tables, figures and plots."""

import json
from collections.abc import Sequence
from pathlib import Path

from floorfix.core.files import replacing
from floorfix.evaluation.studies.plots import error_curves, trends
from floorfix.evaluation.studies.run import Result
from floorfix.evaluation.studies.tables import tables


def to_json(results: Sequence[Result]) -> str:
    return json.dumps([result.to_dict() for result in results], indent=2) + "\n"


def write_report(folder: Path, study: str, results: Sequence[Result]) -> None:
    """Each file is named after the study, so that several studies can share a folder."""
    for name, text in (f"{study}.md", tables(results)), (f"{study}.json", to_json(results)):
        with replacing(folder / name) as scratch:
            scratch.write_text(text, encoding="utf-8")
    plots = {"cdf": error_curves}
    if len({result.case for result in results}) > 1:
        plots["trend"] = trends
    for name, draw in plots.items():
        with replacing(folder / f"{study}-{name}.png") as scratch:
            draw(results).savefig(scratch)
