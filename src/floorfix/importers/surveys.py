"""Another survey folder, to be merged into this one."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from floorfix.core.errors import FloorfixError
from floorfix.importers.options import Target
from floorfix.survey.folder import Folder
from floorfix.survey.read import read_survey
from floorfix.survey.write import append

OPTIONS: dict[str, str] = {}


def recognises(path: Path) -> bool:
    return path.is_dir() and bool(Folder(path).find("captures.csv"))


def convert(sources: list[Path], output: Path, options: Mapping[str, str]) -> None:
    for source, survey in [(source, read_survey(source)) for source in sources]:
        target = Target.of(output)
        if survey.georeference and target.georeference not in (None, survey.georeference):
            raise FloorfixError(
                f"{source} and {output} have different georeferences, so their x and y differ"
            )
        # The survey that is added to keeps its name, and the floors that it has a picture of.
        drawn = {number for number, floor in target.floors.items() if floor.picture}
        floors = {number: floor for number, floor in survey.floors.items() if number not in drawn}
        append(output, replace(survey, name="", floors=floors))
