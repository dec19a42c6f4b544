"""What every way of locating implements, so that build, locate, evaluate and serve work for all."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias

from floorfix.core.belief import Belief, Trial
from floorfix.core.capture import Capture
from floorfix.core.survey import Survey

# Nested dicts and lists of arrays, bytes and JSON values. Arrays come back read-only.
State: TypeAlias = dict[str, Any]


def plain(value: Any) -> Any:
    """Turn a dataclass into a State: like `asdict`, without copying the arrays."""
    if not is_dataclass(value):
        return value
    return {each.name: plain(getattr(value, each.name)) for each in fields(value)}


@dataclass(frozen=True, slots=True)
class Settings:
    encoder: Path | None = None  # a folder with the image encoder's weights, in place of the download
    ray: str | None = None  # the address of a Ray cluster for the photo work
    options: Mapping[str, str] = field(default_factory=dict)  # the method's own, from `--set NAME=VALUE`


class Method(Protocol):
    @classmethod
    def fit(cls, survey: Survey, settings: Settings) -> tuple[Self, list[Trial]]:
        """Learn a survey. The trials, on held-out parts of it, calibrate the radius and the floor."""

    def believe(self, query: Capture) -> Belief:
        """Safe to call from several threads. Raises FloorfixError for a query it cannot read."""

    def state(self) -> State: ...

    @classmethod
    def restore(cls, state: State, settings: Settings) -> Self: ...
