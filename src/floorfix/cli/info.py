import json
from pathlib import Path
from typing import Annotated

import typer


def run(
    path: Annotated[Path, typer.Argument(metavar="SURVEY|SITE", help="A survey's folder, or a site file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Check a survey or a site, and say what is in it."""
    from floorfix import Site, read_survey
    from floorfix.evaluation.inventory import describe, site_inventory, survey_inventory

    inventory = survey_inventory(read_survey(path)) if path.is_dir() else site_inventory(Site.open(path))
    print(json.dumps(inventory) if as_json else describe(inventory))
