"""The settings of each method, from `--set NAME=VALUE`. They can be checked without torch."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from floorfix.core.errors import Problems

PRESETS = {
    "quick": {"size": 64, "width": 16, "grid": 8, "steps": 1500, "tuning_steps": 200},
    "paper": {"size": 256, "width": 64, "grid": 64},
}


class Options(BaseModel, extra="forbid", allow_inf_nan=False):
    """A method lists its settings as the fields of a subclass."""

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> Self:
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            unknown = f"this method has no such option (it has {', '.join(cls.model_fields) or 'none'})"
            causes = {str(fault["loc"][0]): fault["msg"] for fault in error.errors()}
            raise Problems(
                [
                    f"{name}={given[name]}: {cause if name in cls.model_fields else unknown}"
                    for name, cause in causes.items()
                ]
            ) from None


class GlnOptions(Options):
    backbone: str = "microsoft/resnet-152"
    rotations: bool = False
    augmentations: int = Field(4, ge=0, le=100)
    epochs: int = Field(100, ge=1)  # the zero-shot methods need this many; the others settle in half
    plan_steps: int = Field(1000, ge=100)  # of Map2Vec
    seed: int = Field(0, ge=0, lt=2**32)


class KnnOptions(Options):
    k: int = Field(9, ge=1, le=1000)


class AreaOptions(Options):
    areas: int = Field(15, ge=1, le=1000)  # table 2
    best_areas: int = Field(1, ge=1)


class JvwlOptions(AreaOptions):
    best_areas: int = Field(4, ge=1)  # table 2
    decision: Literal["soft", "hard"] = "soft"
    preset: Literal["quick", "paper"] = "quick"
    size: int = Field(ge=32, le=1024, multiple_of=16)
    width: int = Field(ge=1, le=256)
    grid: int = Field(ge=1, le=256)
    steps: int | None = Field(None, ge=0)  # None for the paper's schedule
    tuning_steps: int | None = Field(None, ge=0)
    new_floor: int | None = None
    cycle_weight: float = Field(10, ge=0)  # ComboGAN's own
    feature_weight: float = Field(0.1, ge=0)  # small, because an encoder that says nothing would satisfy it
    seed: int = Field(0, ge=0, lt=2**32)

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, given: dict[str, Any]) -> dict[str, Any]:
        return PRESETS.get(given.get("preset", ""), PRESETS["quick"]) | given


def options_of(method: str) -> type[Options]:
    if method.startswith("gln"):
        return GlnOptions
    others: dict[str, type[Options]] = {
        "jvwl": JvwlOptions,
        "wifi-then-match": AreaOptions,
        "knn": KnnOptions,
    }
    return others.get(method, Options)
