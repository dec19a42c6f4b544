"""A site, and how a query becomes a fix: belief, estimate, calibration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from floorfix.core.belief import Belief
from floorfix.core.capture import Capture, Photo
from floorfix.core.errors import FloorfixError, SetupError
from floorfix.core.estimate import alternatives, estimate
from floorfix.core.fix import Fix
from floorfix.core.method import Method, Settings
from floorfix.core.parallel import in_threads
from floorfix.core.progress import progress
from floorfix.core.scan import Scan
from floorfix.site.calibration import Calibration
from floorfix.site.layout import Layout
from floorfix.site.methods import load_method
from floorfix.site.store import read_state, write_state

if TYPE_CHECKING:
    from floorfix.site.routing.router import Place, Route, Router


@dataclass(frozen=True, eq=False, repr=False)
class Site:
    """Everything needed to answer queries. One site serves any number of threads."""

    layout: Layout
    method_name: str
    method: Method
    calibrations: dict[str, Calibration]  # by kind of evidence
    created_with: dict[str, str]
    on_cluster: bool = False  # whether other machines encode the photos

    def locate(
        self,
        photos: Sequence[Photo | str] | Photo | str = (),
        wifi: Mapping[str, float] | Scan | None = None,
        *,
        best_guess: bool = False,
    ) -> Fix:
        """Answer one query. Photos are paths or file contents; `wifi` maps addresses to dBm."""
        return self.answer(self.believe(Capture.query(photos, wifi)), best_guess=best_guess)

    def locate_all(
        self,
        queries: Sequence[Capture],
        *,
        best_guess: bool = False,
        track: Literal["live", "smooth"] | None = None,
    ) -> Iterator[Fix]:
        """Answer each query in order. One that cannot be read is `unknown`, with the cause as its reason."""
        if any(query.photos for query in queries):
            believed = in_threads(self._believe_or_explain, queries, remote=self.on_cluster)
        else:
            believed = map(self._believe_or_explain, queries)
        beliefs = progress(believed, "Locating", len(queries))
        if track:
            from floorfix.site.tracking.tracker import follow

            beliefs = follow(self.layout, queries, list(beliefs), track)
        return (self.answer(belief, best_guess=best_guess) for belief in beliefs)

    def believe(self, query: Capture) -> Belief:
        return self.method.believe(query)

    def answer(self, belief: Belief, *, best_guess: bool = False) -> Fix:
        if not len(belief) or (belief.reason and not best_guess):
            return Fix("unknown", reason=belief.reason)
        layout, guess = self.layout, estimate(belief)
        calibration = self.calibrations.get(belief.basis, Calibration())
        radius = calibration.radius(guess.radius)
        sure = calibration.floor_probability(guess.floor_probability) if len(layout.floors) > 1 else 1.0
        lat, lon = layout.georeference.to_degrees(guess.x, guess.y) if layout.georeference else (None, None)
        return Fix(
            status="unknown" if belief.reason else "ok",
            floor=guess.floor,
            x=round(guess.x, 3),
            y=round(guess.y, 3),
            heading=None if isnan(guess.heading) else round(guess.heading, 1) % 360,
            radius=round(radius, 3),
            floor_probability=round(sure, 4),
            z=layout.height_at(guess.floor, guess.x, guess.y),
            label=layout.label_at(guess.floor, guess.x, guess.y),
            lat=lat,
            lon=lon,
            reason=belief.reason or None,
            alternatives=alternatives(belief, guess),
            matches=belief.matches,
        )

    def route(self, start: "Place", to: "Place", *, step_free: bool = False) -> "Route":
        """Return the way between two places, each a label or (floor, x, y)."""
        return self._router.route(start, to, step_free=step_free)

    @cached_property
    def _router(self) -> "Router":
        from floorfix.site.routing.router import Router

        return Router(self.layout)

    def _believe_or_explain(self, query: Capture) -> Belief:
        try:
            return Belief.unknown(query.problem) if query.problem else self.believe(query)
        except SetupError:
            raise
        except FloorfixError as error:
            return Belief.unknown(str(error))

    @classmethod
    def open(cls, path: Path | str, settings: Settings = Settings()) -> Self:
        """Map a site file. Replace the file by renaming, as `build` does; never write into an open one."""
        try:
            state = read_state(Path(path))
            return cls(
                Layout.restore(state["layout"]),
                state["method_name"],
                load_method(state["method_name"]).restore(state["method"], settings),
                {basis: Calibration(*values) for basis, values in state["calibrations"].items()},
                state["created_with"],
                bool(settings.ray),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise FloorfixError(f"{path}: the site file is damaged ({error!r}); build it again") from error

    def save(self, path: Path | str) -> None:
        fields = {name: getattr(self, name) for name in ("method_name", "calibrations", "created_with")}
        write_state(Path(path), fields | {"layout": self.layout.state(), "method": self.method.state()})
