from pathlib import Path
from typing import Annotated, Literal

import typer

from floorfix.cli import options
from floorfix.core.progress import log

Study = Literal["compare", "unseen", "grid", "few-shot", "sweep"]


def run(
    survey: Annotated[Path, typer.Argument(help="The survey's folder.")],
    queries: Annotated[
        Path | None,
        typer.Argument(help="Queries with positions. Without them, part of the survey is held out."),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            metavar="METHOD[:NAME=VALUE,...]",
            help="A method to compare, with options of its own. Repeat it; without it, all are compared.",
        ),
    ] = None,
    study: Annotated[Study, typer.Option(help="The experiment to run.")] = "compare",
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="An option for every method that has it."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for the tables and the plots.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of the tables.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Decides which shots are kept.")] = 0,
    encoder: options.Encoder = None,
) -> None:
    """Compare methods on a survey, or repeat an experiment of the published systems."""
    from floorfix.evaluation.studies.cases import read_cases
    from floorfix.evaluation.studies.report import to_json, write_report
    from floorfix.evaluation.studies.run import entrants, run_study
    from floorfix.evaluation.studies.tables import tables

    methods = entrants(method or [], options.named_values(set_))
    cases = read_cases(study, survey, queries, seed)
    if output:
        output.mkdir(parents=True, exist_ok=True)  # a bad name fails before the slow work
    results = run_study(cases, methods, encoder)
    print(to_json(results) if as_json else tables(results), end="")
    if output:
        write_report(output, study, results)
        log.info("Wrote the tables and plots to %s", output)
