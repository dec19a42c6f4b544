"""Survey in, site out."""

from importlib.metadata import version
from pathlib import Path

from floorfix.core.errors import FloorfixError
from floorfix.core.method import Settings
from floorfix.core.survey import Survey
from floorfix.site.calibration import calibrate
from floorfix.site.layout import Layout
from floorfix.site.methods import load_method
from floorfix.site.site import Site
from floorfix.site.store import check_replaceable
from floorfix.survey.read import read_survey


def build(
    survey: Survey | Path | str,
    output: Path | str | None = None,
    *,
    method: str = "default",
    settings: Settings = Settings(),
) -> Site:
    """Learn a survey, calibrate on held-out parts of it, and write the site to `output` if one is given."""
    learner = load_method(method)
    if settings.ray and method != "default":
        raise FloorfixError(f"only the default method can use a Ray cluster, and {method} cannot")
    if output is not None:
        check_replaceable(Path(output))
    if not isinstance(survey, Survey):
        survey = read_survey(Path(survey))
    if not survey.captures:
        raise FloorfixError("the survey has no captures yet")
    fitted, trials = learner.fit(survey, settings)
    created_with = {"floorfix": version("floorfix"), **fitted.state().get("about", {})}
    site = Site(Layout.of(survey), method, fitted, calibrate(trials), created_with)
    if output is not None:
        site.save(output)
    return site
