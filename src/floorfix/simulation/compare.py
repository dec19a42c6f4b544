"""The same queries located by WiFi, by photos and by both."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from floorfix.core.capture import Capture
from floorfix.evaluation.evaluate import Evaluation, evaluate
from floorfix.evaluation.metrics import Errors
from floorfix.site.site import Site

COLUMNS = ("right floor", "median error", "mean error", "median radius", "within radius")


def compare(site: Site, queries: Sequence[Capture]) -> dict[str, Evaluation]:
    return {
        "WiFi": evaluate(site, [replace(query, photos=()) for query in queries]),
        "photos": evaluate(site, [replace(query, scan=None) for query in queries]),
        "both": evaluate(site, queries),
    }


def table(results: Mapping[str, Errors]) -> str:
    """Errors are in three dimensions, and `unknown` counts as a wrong floor."""
    rows = {"": COLUMNS} | {name: _row(errors) for name, errors in results.items()}
    width = max(map(len, rows))
    return "\n".join(
        name.ljust(width) + "".join(cell.rjust(15) for cell in row) for name, row in rows.items()
    )


def _row(errors: Errors) -> tuple[str, ...]:
    answered = errors.answered
    radius, missed_by = errors.radius[answered], errors.horizontal[answered]
    return (
        f"{(errors.right_floor & answered).mean():.1%}",
        f"{np.median(errors.spatial):.2f} m",
        f"{errors.spatial.mean():.2f} m",
        *((f"{np.median(radius):.2f} m", f"{(missed_by <= radius).mean():.1%}") if answered.any() else "--"),
    )
