"""Building `gln` with rotations, from an empty cache. The goal is ten minutes for `museum`."""

import os
from tempfile import TemporaryDirectory

from benchmarks.common import DATA, seconds
from floorfix import Settings, build
from floorfix.survey.read import read_survey

GOAL = 600  # seconds


def main() -> None:
    survey = read_survey(DATA / "museum" / "survey")
    settings = Settings(options={"backbone": "microsoft/resnet-50", "rotations": "true"})
    with TemporaryDirectory() as cache:
        os.environ["FLOORFIX_CACHE"] = cache
        taken = seconds(lambda: build(survey, method="gln", settings=settings))
    print(f"gln with rotations, on museum: {taken:.0f} s (goal {GOAL} s)")


if __name__ == "__main__":
    main()
