from pathlib import Path
from typing import Annotated

import typer

from floorfix.cli import options


def run(
    site: Annotated[Path, typer.Argument(help="The site file. It is loaded again whenever it changes.")],
    survey: Annotated[
        Path | None, typer.Option(help="Let surveyors edit this folder, new or not, and rebuild the site.")
    ] = None,
    host: Annotated[str, typer.Option(help="Where to listen; 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Processes. They share the site's memory.")] = 1,
    token: Annotated[
        str, typer.Option(envvar="FLOORFIX_TOKEN", help="For locating. Generated when one is needed.")
    ] = "",
    survey_token: Annotated[
        str, typer.Option(envvar="FLOORFIX_SURVEY_TOKEN", help="For changing the survey. Likewise.")
    ] = "",
    public_url: Annotated[
        str, typer.Option(help="The address that visitors use: a reverse proxy's, or a DNS name.")
    ] = "",
    certificate: Annotated[Path | None, typer.Option(help="Serve HTTPS with this PEM file.")] = None,
    private_key: Annotated[Path | None, typer.Option(help="The certificate's key, if it is apart.")] = None,
    samples: Annotated[
        Path | None, typer.Option(help="A folder of queries whose photos visitors may try.")
    ] = None,
    encoder: options.Encoder = None,
) -> None:
    """Serve a site: the page for phones, the HTTP API, and survey mode."""
    from floorfix.server.options import Options
    from floorfix.server.serve import serve

    serve(
        Options(
            site=site,
            survey=survey,
            samples=samples,
            host=host,
            port=port,
            workers=workers,
            token=token,
            survey_token=survey_token,
            public_url=public_url,
            certificate=certificate,
            private_key=private_key,
            encoder=encoder,
        )
    )
