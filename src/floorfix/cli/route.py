import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer


def run(
    site: Annotated[Path, typer.Argument(help="The site file.")],
    start: Annotated[str, typer.Option("--from", help="LABEL, FLOOR,LABEL or FLOOR,X,Y.")],
    to: Annotated[str, typer.Option(help="The same. Of several places with a label, the nearest.")],
    step_free: Annotated[bool, typer.Option("--step-free", help="Take only lifts and ramps.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the route's points too, as JSON.")] = False,
) -> None:
    """Find the way from one place to another."""
    from floorfix.site.routing.router import Router
    from floorfix.site.site import Site

    router = Router(Site.open(site).layout)
    route = router.route(router.parse(start), router.parse(to), step_free=step_free)
    print(json.dumps(asdict(route)) if as_json else "\n".join(route.directions))
