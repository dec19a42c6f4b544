"""The tokens that a server needs. Generated ones stay beside the site, so that printed codes keep working."""

import re
import secrets
import tomllib
from dataclasses import replace
from pathlib import Path

from floorfix.core.errors import FloorfixError
from floorfix.core.files import replacing
from floorfix.server.options import Options

_SOUND = re.compile(r"[A-Za-z0-9._~+/=-]{12,}")


def with_tokens(options: Options) -> Options:
    """Fill in the tokens that are needed and were not given."""
    path = options.site.with_name(f"{options.site.name}.tokens")
    token = options.token or (_kept(path, "token") if options.exposed else "")
    survey_token = options.survey_token or (_kept(path, "survey_token") if options.survey else "")
    if not all(_SOUND.fullmatch(each) for each in (token, survey_token) if each):
        raise FloorfixError("a token needs at least 12 characters, of letters, digits and . _ ~ + / = -")
    if token and token == survey_token:
        raise FloorfixError("the survey token must differ from the visitors' token")
    return replace(options, token=token, survey_token=survey_token)


def _kept(path: Path, name: str) -> str:
    try:
        kept = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
        if not kept.get(name):
            kept[name] = secrets.token_hex(16)
            with replacing(path) as scratch:
                scratch.touch(0o600)
                scratch.write_text("".join(f'{key} = "{value}"\n' for key, value in kept.items()), "utf-8")
    except (OSError, ValueError) as error:
        option = "--" + name.replace("_", "-")
        raise FloorfixError(f"{path}: cannot keep a token here ({error}); give one with {option}") from error
    return str(kept[name])
