from pathlib import Path
from typing import Annotated

import typer

from floorfix.cli import options


def run(
    sources: Annotated[
        list[Path],
        typer.Argument(help="Photo folders, videos, tables, floor plans, ROS maps, bags or data sets."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The survey to create or add to.")],
    set_: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="An option; an unknown NAME lists them."),
    ] = None,
) -> None:
    """Turn other programs' files into a survey."""
    from floorfix import read_survey
    from floorfix.evaluation.inventory import describe, survey_inventory
    from floorfix.importers.convert import import_sources

    import_sources(sources, output, options.named_values(set_))
    print(describe(survey_inventory(read_survey(output, check_photos=False))))
