"""The errors that floorfix raises on purpose."""

from collections.abc import Iterable, Mapping, Sequence

PROBLEMS_SHOWN = 50


class FloorfixError(Exception):
    """Something the user can put right. The message names the file, the row and the cause."""


class Problems(FloorfixError):
    """Everything that is wrong with one input, reported together."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__(list(problems))
        self.problems = list(problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"{len(self.problems)} problems:", *self.problems[:PROBLEMS_SHOWN]]
        if len(self.problems) > PROBLEMS_SHOWN:
            lines.append(f"and {len(self.problems) - PROBLEMS_SHOWN} more")
        return "\n  ".join(lines)


class SetupError(FloorfixError):
    """The installation is at fault, not the query: the model is missing, say. It stops a whole batch."""


def refuse_unknown(options: Iterable[str], known: Mapping[str, str], taker: str) -> None:
    """`known` gives the meaning of each option that the `taker` has."""
    if unknown := [name for name in options if name not in known]:
        offered = "".join(f"\n  {name}: {meaning}" for name, meaning in known.items()) or " none"
        raise FloorfixError(f"there is no option {unknown[0]!r} for {taker}; the options are:{offered}")
