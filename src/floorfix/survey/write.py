"""Add to a survey folder, and take from it. A kill at any moment leaves a survey that reads."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from math import isfinite, nan
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from filelock import FileLock

from floorfix.core.capture import Capture, Odometry, Photo
from floorfix.core.errors import FloorfixError
from floorfix.core.files import replacing
from floorfix.core.floor import Floor
from floorfix.core.progress import progress
from floorfix.core.scan import format_address
from floorfix.core.survey import Camera, Survey
from floorfix.formats.picture import picture_bytes, suffix
from floorfix.formats.ros_map import write_map
from floorfix.formats.text import read_text
from floorfix.survey.edit import Columns, Edit
from floorfix.survey.folder import Folder
from floorfix.survey.read import WIFI_COLUMNS
from floorfix.survey.setting import CAMERA_COLUMNS, floor_number, read_site


def append(path: Path, addition: Survey) -> None:
    """Add captures and links. What is given of floors, cameras, name and georeference replaces the old."""
    path = Path(path)
    path.mkdir(parents=True, exist_ok=True)
    with _editing(path) as (folder, staged):
        captures = Edit(
            folder, "captures.csv", ["id"] if folder.find("captures.csv") else ["id", "floor", "x", "y"]
        )
        _refuse_bad_ids(captures, addition.captures)
        captures.add(_capture_columns(path, addition.captures))
        # Tables land in the reverse of this order, so none refers to a capture that is not there yet.
        if addition.links:
            links = Edit(folder, "paths.csv", ["from", "to"])
            links.add(dict(zip(("from", "to", "kind"), zip(*addition.links))))
            links.stage(staged)
        if scanned := [capture for capture in addition.captures if capture.scan]:
            wifi = Edit(folder, "wifi.csv", WIFI_COLUMNS)
            wifi.add(_wifi_columns(scanned))
            wifi.stage(staged)
        captures.stage(staged)
        _stage_floors(folder, addition.floors, staged)
        _stage_cameras(folder, addition.cameras, staged)
        _stage_site(folder, addition, staged)


def remove(path: Path, ids: Collection[str]) -> None:
    """Remove captures with their readings and links, and the photos that `append` stored only for them."""
    path, ids = Path(path), set(ids)
    with _editing(path) as (folder, staged):
        captures = Edit(folder, "captures.csv", ["id"])
        if unknown := ids - set(captures.table.texts("id")):
            raise FloorfixError(f"{captures.path} has no capture {min(unknown)!r}")
        wifi, links = Edit(folder, "wifi.csv", WIFI_COLUMNS), Edit(folder, "paths.csv", ["from", "to"])
        for edit, column in ((captures, "id"), (wifi, "id"), (links, "from"), (links, "to")):
            edit.drop(column, ids)
        staged.push(lambda failure, *_: None if failure else _delete_photos(path, captures))
        for edit in (captures, wifi, links):
            edit.stage(staged)


@contextmanager
def _editing(path: Path) -> Iterator[tuple[Folder, ExitStack]]:
    Folder(path)
    with FileLock(path / ".lock"), ExitStack() as staged:
        yield Folder(path), staged


def _refuse_bad_ids(edit: Edit, captures: Sequence[Capture]) -> None:
    counts = Counter([*set(edit.table.texts("id")), *(capture.id.strip() for capture in captures)])
    if not all(capture.id.strip() for capture in captures):
        raise FloorfixError(f"{edit.path}: a new capture has no id")
    if repeated := [name for name, count in counts.items() if count > 1]:
        more = f", and {len(repeated) - 1} more" if repeated[1:] else ""
        raise FloorfixError(
            f"{edit.path} would have the id {repeated[0]!r} twice{more}, so nothing was added; "
            "to import the same files again, use a new folder"
        )


def _store(folder: Path, kind: str, picture: Photo) -> str:
    """Copy a picture in under the name of its content, unless it is in the folder already."""
    if isinstance(picture, Path):
        if picture.resolve().is_relative_to(folder.resolve()) and "|" not in picture.name:
            return picture.resolve().relative_to(folder.resolve()).as_posix()
        picture = picture_bytes(picture)
    name = f"{kind}/{_digest(picture)}{suffix(picture)}"
    with replacing(_target(folder, name)) as scratch:
        scratch.write_bytes(picture)
    return name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def _target(folder: Path, name: str) -> Path:
    if not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise FloorfixError(f"{folder / name} leads outside {folder}")
    return folder / name


def _delete_photos(folder: Path, captures: Edit) -> None:
    photos = [cell.split("|") for cell in captures.table.texts("photos")]
    needed = {
        Path(name.strip().replace("\\", "/")).name
        for row, kept in zip(photos, captures.kept)
        if kept
        for name in row
    }
    for name in {name for row, kept in zip(photos, captures.kept) if not kept for name in row}:
        if re.fullmatch(r"photos/[0-9a-f]{20}\.\w+", name) and Path(name).name not in needed:
            _target(folder, name).unlink(missing_ok=True)


def _capture_columns(folder: Path, captures: Sequence[Capture]) -> Columns:
    rows = progress(captures, "Storing photos") if sum(bool(c.photos) for c in captures) > 100 else captures
    numbers = {
        name: [round(float(getattr(c, name)), 6) for c in captures]
        for name in ("x", "y", "z", "heading", "time")
    }
    odometry = [capture.odometry or (nan, nan, nan) for capture in captures]
    return {
        "id": [capture.id for capture in captures],
        "floor": [capture.floor if capture.placed else None for capture in captures],
        **numbers,
        "photos": ["|".join(_store(folder, "photos", photo) for photo in capture.photos) for capture in rows],
        **{name: [getattr(capture, name) for capture in captures] for name in ("walk", "device", "label")},
        **{
            f"odom_{axis}": [round(float(pose[at]), 6) for pose in odometry]
            for at, axis in enumerate(Odometry._fields)
        },
    }


def _wifi_columns(captures: Sequence[Capture]) -> Columns:
    scans = [capture.scan for capture in captures if capture.scan]

    def joined(name: str) -> np.ndarray:
        parts = [getattr(scan, name) for scan in scans]
        return np.concatenate(
            [
                np.full(len(scan), nan, np.float32) if part is None else part
                for scan, part in zip(scans, parts)
            ]
        )

    addresses, codes = np.unique(joined("address"), return_inverse=True)
    return {
        "id": [capture.id for capture, scan in zip(captures, scans) for _ in range(len(scan))],
        "bssid": np.array([format_address(address) for address in addresses], object)[codes].tolist(),
        **{name: joined(name) for name in ("rssi", "age", "frequency")},
    }


def _stage_floors(folder: Folder, floors: Mapping[int, Floor], staged: ExitStack) -> None:
    changes = {}
    for number, floor in floors.items():
        row: dict[str, Any] = {"name": floor.name} if floor.name else {}
        if isfinite(floor.elevation):
            row["elevation"] = float(floor.elevation)
        if plan := floor.plan:
            row["plan"] = _store(folder.path, "plans", plan.image)
            row |= {
                name: float(getattr(plan, name))
                for name in ("resolution", "origin_x", "origin_y", "rotation")
            }
        if floor.occupancy:
            row["occupancy"] = f"maps/{_digest(repr(floor.occupancy).encode())}.yaml"
            write_map(_target(folder.path, row["occupancy"]), floor.occupancy)
        if row:
            changes[number] = row
    if changes:
        edit = Edit(folder, "floors.csv", ["floor"])
        edit.update("floor", floor_number, changes)
        edit.stage(staged)


def _stage_cameras(folder: Folder, cameras: Mapping[str, Camera], staged: ExitStack) -> None:
    if cameras:
        edit = Edit(folder, "cameras.csv", CAMERA_COLUMNS)
        rows = {
            name: asdict(camera) | {"distortion": "|".join(map(str, camera.distortion))}
            for name, camera in cameras.items()
        }
        edit.update("device", str, rows)
        edit.stage(staged)


def _stage_site(folder: Folder, addition: Survey, staged: ExitStack) -> None:
    if not (addition.name or addition.georeference):
        return
    read_site(folder)
    path = folder.find("site.toml")
    fields = tomlkit.parse(read_text(path) if path else "")
    if addition.name:
        fields["name"] = addition.name
    if addition.georeference:
        fields["georeference"] = {name: float(value) for name, value in asdict(addition.georeference).items()}
    path = path or folder.path / "site.toml"
    staged.enter_context(replacing(path)).write_text(tomlkit.dumps(fields), "utf-8", newline="")
