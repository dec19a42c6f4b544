"""The files of a survey folder, and everything found wrong with them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from floorfix.core.errors import FloorfixError, Problems
from floorfix.formats.confined import Confined
from floorfix.formats.table import Table

FILES = ("captures.csv", "wifi.csv", "floors.csv", "cameras.csv", "paths.csv", "site.toml")


def refuse_survey_file(output: Path) -> None:
    """Raise if a command's output would take the place of one of a survey's tables."""
    named = output.name.lower().removesuffix(".gz") in FILES
    if named and output.parent.is_dir() and Folder(output.parent).find("captures.csv"):
        raise FloorfixError(f"{output}: this name belongs to the survey in that folder; choose another")


class Folder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise FloorfixError(f"{path} is not a folder; a survey is the folder that holds captures.csv")
        self.path = path
        self.file = Confined(path)
        self.files = sorted(path.iterdir())
        self.tables: list[Table] = []
        self.problems: list[str] = []

    def find(self, name: str) -> Path | None:
        """Return the file of this name, in any letter case and gzipped or not."""
        found = [file for file in self.files if file.name.lower() in (name, f"{name}.gz")]
        if len(found) > 1:
            raise FloorfixError(f"{self.path} has both {found[0].name} and {found[1].name}; keep one")
        if found:
            self.file(found[0].name)
        return found[0] if found else None

    def table(self, name: str, required: Sequence[str]) -> Table:
        """Return a table, which is empty if the folder has none."""
        path = self.find(name)
        table = (
            Table.read(path, required) if path else Table(",".join(required), str(self.path / name), required)
        )
        self.tables.append(table)
        return table

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Note a file's problem and go on to the next file."""
        try:
            yield
        except FloorfixError as error:
            self.problems.append(str(error))

    def check(self) -> None:
        if problems := self.problems + [problem for table in self.tables for problem in table.problems()]:
            raise Problems(problems)
