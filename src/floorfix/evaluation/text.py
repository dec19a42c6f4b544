"""A score in words, for the terminal and the report."""

from dataclasses import astuple

from floorfix.evaluation.metrics import Score, Summary


def figures(score: Score) -> list[tuple[str, str]]:
    """Return each figure that the queries bear on, with its name."""

    def spread(summary: Summary | None, unit: str = " m") -> str | None:
        if summary is None:
            return None
        values = zip(("mean", "median", "95th percentile"), astuple(summary))
        return ", ".join(f"{name} {value:.2f}{unit}" for name, value in values)

    coverage, seconds = score.radius_coverage, score.seconds_per_query
    rows = {
        "Queries": f"{score.queries:,}",
        "Answered": f"{score.answered:.1%}",
        "Right floor": f"{score.floor_accuracy:.1%}",
        "Error, 2D": spread(score.error_2d),
        "Error, 3D": spread(score.error_3d),
        "2D, answered only": spread(score.error_2d_answered) if score.answered < 1 else None,
        "2D, right floor only": spread(score.error_2d_right_floor) if score.floor_accuracy < 1 else None,
        "Heading error": spread(score.heading_error, "°"),
        "Metre-level": f"{score.metre_level:.1%} within 1 m on the right floor",
        "CDF@k": ", ".join(f"{k} m: {share:.1%}" for k, share in score.cdf.items()),
        "Recall@k": ", ".join(f"{k}: {share:.1%}" for k, share in score.recall.items()),
        "Radius": spread(score.radius),
        "Inside the radius": None if coverage is None else f"{coverage:.1%} of answers (95% is the aim)",
        "Time": None if seconds is None else f"{seconds * 1000:,.2f} ms a query",
    }
    return [(name, value) for name, value in rows.items() if value]
