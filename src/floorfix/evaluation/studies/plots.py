"""A study's results as the papers' plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from floorfix.evaluation.studies.run import Result

SHOWN = 90  # percent of the errors: the axis leaves out the tail, which would squeeze the curves
DASHES = ("-", "--", ":", "-.")  # for when the ten colours run out


def error_curves(results: Sequence[Result]) -> Figure:
    """The cumulative distribution of the errors, in 2D as GLN draws it and in 3D as JVWL does."""
    figure = Figure((11, 4), layout="constrained")
    one_case = len({result.case for result in results}) == 1
    for axes, kind, name in zip(figure.subplots(1, 2), ("horizontal", "spatial"), ("2D", "3D")):
        errors = [getattr(result.errors, kind) for result in results]
        for index, (result, error) in enumerate(zip(results, errors)):
            label = result.method if one_case else f"{result.method}, {result.case}"
            axes.ecdf(error, label=label, linestyle=DASHES[index // 10 % len(DASHES)])
        reach = max(np.percentile(np.concatenate(errors), SHOWN), 1)
        axes.set(xlabel=f"{name} error (m)", ylabel="share of the queries", xlim=(0, reach), ylim=(0, 1))
    return _finished(figure)


def trends(results: Sequence[Result]) -> Figure:
    """Error, floor and time from case to case, as in JVWL's figure 12."""
    figure = Figure((13, 4), layout="constrained")
    cases = list(dict.fromkeys(result.case for result in results))
    measures = {
        "mean 3D error (m)": [result.score.error_3d.mean for result in results],
        "right floor (%)": [100 * result.score.floor_accuracy for result in results],
        "time for a query (ms)": [1000 * (result.score.seconds_per_query or 0) for result in results],
    }
    for axes, (name, values) in zip(figure.subplots(1, len(measures)), measures.items()):
        for method in dict.fromkeys(result.method for result in results):
            points = [(cases.index(r.case), v) for r, v in zip(results, values) if r.method == method]
            axes.plot(*zip(*points), marker="o", label=method)
        axes.set_xticks(range(len(cases)), cases, rotation=30, ha="right")
        axes.set(ylabel=name, ylim=(0, 1.05 * max(values) or 1))
    return _finished(figure)


def _finished(figure: Figure) -> Figure:
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    legend = figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper")
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
