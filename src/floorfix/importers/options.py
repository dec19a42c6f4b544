"""What importers share: their options, and what the survey that they add to says already."""

from collections.abc import Mapping
from math import inf, isfinite
from pathlib import Path
from typing import NamedTuple, Self

from floorfix.core.errors import FloorfixError
from floorfix.core.floor import Floor, Georeference
from floorfix.survey.folder import Folder
from floorfix.survey.setting import floor_number, read_floors, read_site

FLOOR_OPTION = {
    "floor": "the floor's number, where nothing else gives it (default: the survey's only one, or 0)"
}


class Target(NamedTuple):
    """The survey that is being added to."""

    floors: dict[int, Floor]  # those in floors.csv and those that have captures
    georeference: Georeference | None

    @classmethod
    def of(cls, output: Path) -> Self:
        if not output.is_dir():
            return cls({}, None)
        folder = Folder(output)
        floors = read_floors(folder)
        used = folder.table("captures.csv", ["id"]).parse("floor", lambda cell: floor_number(cell, floors))
        folder.check()
        return cls({number: Floor(number) for number in set(used) - {None}} | floors, read_site(folder)[1])

    def floor(self, options: Mapping[str, str]) -> int:
        if "floor" in options:
            try:
                return floor_number(options["floor"].strip(), self.floors)
            except FloorfixError as error:
                raise FloorfixError(f"--set floor: {error}") from error
        if len(self.floors) > 1:
            raise FloorfixError("the survey has several floors: say which this is, with --set floor=NUMBER")
        return next(iter(self.floors), 0)


def number(options: Mapping[str, str], name: str, default: float, above: float = -inf) -> float:
    if name not in options:
        return default
    try:
        if isfinite(value := float(options[name])) and value > above:
            return value
    except ValueError:
        pass
    wanted = "a number" if above == -inf else f"a number above {above:g}"
    raise FloorfixError(f"--set {name}={options[name]}: give {wanted}, such as 2.5")
