"""A study's results as the papers' tables, in Markdown."""

from collections.abc import Callable, Mapping, Sequence

from floorfix.evaluation.metrics import KS, Summary
from floorfix.evaluation.studies.run import Result

Columns = Mapping[str, Callable[[Result], str]]
NONE = "–"


def _percent(share: float | None) -> str:
    return NONE if share is None else f"{100 * share:.1f}"


def _mean(errors: Summary | None) -> str:
    return NONE if errors is None else f"{errors.mean:.2f}"


def _at(name: str, k: int) -> Callable[[Result], str]:
    return lambda result: _percent(getattr(result.score, name).get(k))


TABLES: dict[str, Columns] = {
    "Errors in metres, and cost (as JVWL's tables 3 and 4)": {
        "mean": lambda result: _mean(result.score.error_2d),
        "median 3D": lambda result: f"{result.score.error_3d.median:.2f}",
        "floor %": lambda result: _percent(result.score.floor_accuracy),
        "mean on right floor": lambda result: _mean(result.score.error_2d_right_floor),
        "answered %": lambda result: _percent(result.score.answered),
        "build s": lambda result: f"{result.build_seconds:.1f}",
        "query ms": lambda result: f"{1000 * (result.score.seconds_per_query or 0):.1f}",
        "site MB": lambda result: f"{result.site_bytes / 1e6:.1f}",
    },
    "Percent of the queries, and the median error in metres (as GLN's tables 1 and 2)": {
        "metre level": lambda result: _percent(result.score.metre_level),
        **{f"R@{k}": _at("recall", k) for k in KS},
        **{f"CDF@{k}": _at("cdf", k) for k in KS},
        "median": lambda result: f"{result.score.error_2d.median:.2f}",
    },
}


def tables(results: Sequence[Result]) -> str:
    return "\n".join(f"{title}\n\n{_table(results, columns)}" for title, columns in TABLES.items())


def _table(results: Sequence[Result], figures: Columns) -> str:
    names: Columns = {"case": lambda result: result.case, "method": lambda result: _code(result.method)}
    columns = []
    for heading, cell in {**names, **figures}.items():
        cells = [heading, *map(cell, results)]
        width = max(map(len, cells))
        pad, rule = (str.ljust, "-" * width) if heading in names else (str.rjust, "-" * (width - 1) + ":")
        columns.append([pad(text, width) for text in (heading, rule, *cells[1:])])
    return "".join(f"| {' | '.join(row)} |\n" for row in zip(*columns))


def _code(text: str) -> str:
    """Keep a user's text from being read as Markdown."""
    return "`" + " ".join(text.replace("`", "'").split()).replace("|", "\\|") + "`"
