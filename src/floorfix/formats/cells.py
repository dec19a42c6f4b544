"""What one cell of a table means, however a spreadsheet spelled it."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from math import isnan
from typing import Any

from floorfix.core.errors import FloorfixError

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' \u00a0\u202f\u2019])\d{3}(\1\d{3})*(?:(?!\1)([.,])\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a fraction to some and a thousand to others
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4})\b")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NAME = re.compile(
    rf"(?:(\d\d?)[ -])?({'|'.join(_MONTHS)})[a-z]*\.?(?(1)| (\d\d?)),?[ -](\d{{4}})", re.IGNORECASE | re.ASCII
)
_YEAR_FIRST = re.compile(r"(\d{4})[./:-](\d{1,2})[./:-](\d{1,2}),?[ T]+(\d{1,2})(:.*?) ?([AP]M)?( ?UTC)?")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


class Numbers:
    """Reads the numbers of one column. It shows which mark is its decimal point, or else the table does."""

    def __init__(self, cells: Sequence[str] = (), separator: str = ",", table: Iterable[str] = ()) -> None:
        used = {mark for mark in ",." if any(mark in cell for cell in cells)}
        if used <= {usual := ("," if separator == ";" else ".")} and separator in ",;":
            self.mark = usual
            return
        proven = (
            _proven_marks(cells, used)
            or (used and _proven_marks(table, {",", "."}))
            or (used if separator != "," else set())
        )
        self.mark = proven.pop() if len(proven) == 1 else ""

    def __call__(self, cell: str) -> float:
        text = cell.replace("\u2212", "-")
        if _EITHER.fullmatch(text) and text[-4] != self.mark:
            raise FloorfixError(
                f"{cell!r} may be a fraction or thousands; "
                "use one decimal mark throughout, and no thousands separators"
            )
        if not _EITHER.fullmatch(text) and (grouped := _GROUPED.fullmatch(text)):
            text = text.replace(grouped[1], "")
        if not _PLAIN.fullmatch(text := text.replace(",", ".")):
            raise FloorfixError(f"{cell!r} is not a number")
        return float(text)


def _proven_marks(cells: Iterable[str], possible: set[str]) -> set[str]:
    proven: set[str] = set()
    for cell in cells:
        if proven == possible:
            break
        if ("," in cell or "." in cell) and not _EITHER.fullmatch(cell):
            proven |= {_decimal_mark(cell)} - {""}
    return proven


def _decimal_mark(cell: str) -> str:
    if grouped := _GROUPED.fullmatch(cell):
        return grouped[3] or ""
    return ("," if "," in cell else ".") if _PLAIN.fullmatch(cell.replace(",", ".")) else ""


class Times:
    """Reads one column of seconds or dates. A date with no time zone is taken as UTC."""

    def __init__(self, cells: Sequence[str] = (), separator: str = ",", table: Iterable[str] = ()) -> None:
        self.number = Numbers(cells, separator, table)
        dates = [date for cell in cells if (date := _DAY_AND_MONTH.match(cell))]
        self.day_first = any(date[2] == "." or int(date[1]) > 12 for date in dates)
        self.month_first = any(int(date[3]) > 12 for date in dates)

    def __call__(self, cell: str) -> float:
        if named := _MONTH_NAME.match(cell):
            month = _MONTHS.index(named[2].lower()) + 1
            cell = f"{named[4]}-{month:02}-{named[1] or named[3]:0>2}{cell[named.end() :]}"
        if ":" not in cell and not re.fullmatch(r"\d{1,4}([./-])\d{1,2}\1\d{1,4}", cell):
            return self.number(cell)
        if clock := re.fullmatch(r"(?:(\d{1,9}):)?(\d{1,9}):([0-5]\d(?:[.,]\d+)?)", cell):
            return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3].replace(",", "."))
        try:
            moment = datetime.fromisoformat(self._iso(cell))
        except ValueError:
            raise FloorfixError(f"{cell!r} is neither seconds nor a date like 2024-03-01T14:30:00") from None
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    def _iso(self, cell: str) -> str:
        if date := _DAY_AND_MONTH.match(cell):
            if self.day_first == self.month_first:
                raise FloorfixError(
                    f"{cell!r} may start with the day or the month; write 2024-03-01T14:30:00"
                )
            day, month = (date[1], date[3]) if self.day_first else (date[3], date[1])
            cell = f"{date[4]}-{month:0>2}-{day:0>2}{cell[date.end() :]}"
        if parts := _YEAR_FIRST.fullmatch(cell.upper()):
            year, month, day, hour, rest, half, _ = parts.groups()
            hours = int(hour) % 12 + 12 * (half == "PM") if half else int(hour)
            return f"{year}-{month:0>2}-{day:0>2}T{hours:02}{rest}"
        return cell


def spell(value: Any) -> str:
    """Return a cell's text. A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    text = str(value)
    return f"'{text}" if _FORMULA.match(text.lstrip(" ")) and not _PLAIN.fullmatch(text) else text


def unspell(cell: str) -> str:
    """Undo `spell`, and drop the padding."""
    cell = cell.strip()
    return cell[1:].strip() if cell[:1] == "'" and _FORMULA.match(cell[1:].lstrip(" ")) else cell
