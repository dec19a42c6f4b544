"""Every importer, and which of them reads which source."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from floorfix.core.errors import FloorfixError, refuse_unknown
from floorfix.formats.sheets import is_table

# The first that recognises a source reads it. They also run in this order, so plans come before positions.
IMPORTERS = {
    "plans": "a ROS map's YAML file, or a picture of a floor plan",
    "surveys": "another survey",
    "bags": "a robot's ROS 1 or ROS 2 bag",
    "icube": "the ICUBE or WCP folder",
    "ilc": "Indoor Location Competition walks",
    "video": "a video, with a table of timed waypoints",
    "photos": "a folder of photos, with a table of positions",
    "fingerprints": "a table with a column for each access point, or an archive of them (UJIIndoorLoc)",
    "bags.folders": "a folder of bags",
}
# What to do with files that no importer reads, by their suffixes.
ADVICE = {
    (".pdf", ".svg", ".dwg", ".dxf"): "save a plan as a PNG or JPEG picture first",
    (".xls", ".numbers"): "save it as .xlsx or CSV first",
    (".clf", ".log"): "a CARMEN log has no photos or WiFi; import the map that `floorfix slam` makes of it",
}
READ_TABLES = ("photos", "fingerprints")
NEED_A_TABLE = ("video", "photos")  # a table given beside one of these holds its positions


class Importer(Protocol):
    """A module of this package."""

    OPTIONS: Mapping[str, str]  # what each `--set NAME=VALUE` means

    def recognises(self, path: Path) -> bool: ...

    def convert(self, sources: list[Path], output: Path, options: Mapping[str, str]) -> None: ...


def importer(name: str) -> Importer:
    return cast(Importer, import_module(f"floorfix.importers.{name}"))


def import_sources(sources: Sequence[Path], output: Path, options: Mapping[str, str] | None = None) -> None:
    """Add the sources to the survey in `output`, which is created if need be."""
    if output.is_file():
        raise FloorfixError(f"{output} is a file; a survey is a folder")
    groups, options = _group(sources), options or {}
    known = {key: meaning for name in groups for key, meaning in importer(name).OPTIONS.items()}
    refuse_unknown(options, known, "these sources")
    for name in filter(groups.__contains__, IMPORTERS):
        reader = importer(name)
        reader.convert(groups[name], output, {k: v for k, v in options.items() if k in reader.OPTIONS})


def _group(sources: Sequence[Path]) -> dict[str, list[Path]]:
    kinds = {source: _kind(source) for source in sources}
    tables = [path for path, kind in kinds.items() if kind in READ_TABLES and is_table(path)]
    if takers := [kind for path, kind in kinds.items() if kind in NEED_A_TABLE and path not in tables]:
        kinds |= dict.fromkeys(tables, takers[0])
    return {kind: [path for path in kinds if kinds[path] == kind] for kind in kinds.values()}


def _kind(source: Path) -> str:
    if not source.exists():
        raise FloorfixError(f"{source} does not exist")
    for name in IMPORTERS:
        if importer(name).recognises(source):
            return name
    for suffixes, advice in ADVICE.items():
        if {suffix.lower() for suffix in source.suffixes} & {*suffixes}:
            raise FloorfixError(f"{source} is not something that floorfix imports: {advice}")
    kinds = "".join(f"\n  {description}" for description in IMPORTERS.values())
    raise FloorfixError(f"{source} is not something that floorfix imports, which is any of:{kinds}")
