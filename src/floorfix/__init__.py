"""Self-hosted indoor positioning from photos and WiFi."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# These libraries report usage unless they are told not to before they load.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", RAY_USAGE_STATS_ENABLED="0")

if TYPE_CHECKING:
    from floorfix.core.errors import FloorfixError as FloorfixError
    from floorfix.core.fix import Fix as Fix
    from floorfix.core.method import Settings as Settings
    from floorfix.site.build import build as build
    from floorfix.site.site import Site as Site
    from floorfix.site.tracking.tracker import Tracker as Tracker
    from floorfix.survey.read import read_queries as read_queries
    from floorfix.survey.read import read_survey as read_survey

# Each name is imported when first used, so that a command pays only for what it needs.
_MODULES = {
    "Fix": "core.fix",
    "FloorfixError": "core.errors",
    "Settings": "core.method",
    "Site": "site.site",
    "Tracker": "site.tracking.tracker",
    "build": "site.build",
    "read_queries": "survey.read",
    "read_survey": "survey.read",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'floorfix' has no attribute {name!r}")
    return getattr(import_module(f"floorfix.{_MODULES[name]}"), name)
