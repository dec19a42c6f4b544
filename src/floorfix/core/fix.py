"""The answer to a query."""

from dataclasses import asdict, dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Alternative:
    """Another likely place."""

    floor: int
    x: float
    y: float
    probability: float


@dataclass(frozen=True, slots=True)
class Fix:
    """The fields have the same names in Python, JSON and CSV. What is not known is None."""

    status: Literal["ok", "unknown"]
    floor: int | None = None
    x: float | None = None
    y: float | None = None
    heading: float | None = None  # of the first photo
    radius: float | None = None  # the true position is within this many metres, 95 times in 100
    floor_probability: float | None = None
    z: float | None = None
    label: str | None = None
    lat: float | None = None
    lon: float | None = None
    reason: str | None = None  # why the status is `unknown`
    alternatives: tuple[Alternative, ...] = ()
    matches: tuple[str, ...] = ()  # ids of the most alike survey captures, best first

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
