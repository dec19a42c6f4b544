"""Building `gln` with rotations, from an empty cache. The goal is ten minutes for the whole of `museum`."""

import os
from dataclasses import replace
from tempfile import TemporaryDirectory

from benchmarks.common import DATA, seconds
from floorfix import Settings, build
from floorfix.survey.read import read_survey

PARTS = 3  # one part of the survey is built, which keeps this benchmark short
GOAL = 600  # seconds


def main() -> None:
    survey = read_survey(DATA / "museum" / "survey")
    part = replace(survey, captures=survey.captures[::PARTS])
    settings = Settings(options={"backbone": "microsoft/resnet-50", "rotations": "true"})
    with TemporaryDirectory() as cache:
        os.environ["FLOORFIX_CACHE"] = cache
        taken = seconds(lambda: build(part, method="gln", settings=settings))
    print(f"gln with rotations, on 1/{PARTS} of museum: {taken:.0f} s (goal {GOAL / PARTS:.0f} s)")


if __name__ == "__main__":
    main()
