"""Fixes as a CSV table, or as GeoJSON (RFC 7946) with the floor as `level`."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from floorfix.core.errors import FloorfixError
from floorfix.core.files import replacing
from floorfix.core.fix import Fix
from floorfix.formats.table import write_table


def write_fixes(path: Path, ids: Iterable[str], fixes: Iterable[Fix]) -> None:
    """Write GeoJSON if the name ends in `.geojson` or `.json`, otherwise CSV."""
    records = ({"id": name, **fix.to_dict()} for name, fix in zip(ids, fixes, strict=True))
    if path.suffix.lower() not in (".geojson", ".json"):
        write_table(path, map(_row, records), ["id", *(field.name for field in fields(Fix))])
        return
    collection = {"type": "FeatureCollection", "features": [_feature(record) for record in records]}
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(collection), "utf-8")


def _row(record: dict[str, Any]) -> dict[str, Any]:
    alternatives = json.dumps(record["alternatives"]) if record["alternatives"] else None
    return record | {"alternatives": alternatives, "matches": "|".join(record["matches"])}


def _feature(record: dict[str, Any]) -> dict[str, Any]:
    if record["x"] is not None and record["lat"] is None:
        raise FloorfixError(
            "GeoJSON holds latitudes and longitudes, and this site has none: "
            "add a [georeference] to the survey's site.toml and build again, or write a .csv file"
        )
    point = None if record["x"] is None else {"type": "Point", "coordinates": [record["lon"], record["lat"]]}
    properties = record | {"level": record["floor"]}
    return {"type": "Feature", "id": record["id"], "geometry": point, "properties": properties}
