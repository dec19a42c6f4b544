import csv
import json

import pytest

from floorfix import Fix, FloorfixError
from floorfix.formats.fixes import write_fixes

FIXES = [Fix("ok", -1, -2.5, 3.0, radius=4.0, label="=A1", lat=52.5, lon=13.4), Fix("unknown", reason="dark")]


def test_csv(tmp_path):
    write_fixes(tmp_path / "fixes.csv", ["007", "=id"], FIXES)
    placed, unknown = csv.DictReader((tmp_path / "fixes.csv").read_text().splitlines())
    assert list(placed.items())[:4] == [("id", "007"), ("status", "ok"), ("floor", "-1"), ("x", "-2.5")]
    assert (placed["label"], unknown["id"], unknown["x"], unknown["reason"]) == ("'=A1", "'=id", "", "dark")


def test_geojson(tmp_path):
    write_fixes(tmp_path / "fixes.geojson", ["a", "b"], FIXES)
    placed, unknown = json.loads((tmp_path / "fixes.geojson").read_text())["features"]
    assert placed["geometry"] == {"type": "Point", "coordinates": [13.4, 52.5]}
    assert (placed["properties"]["level"], unknown["geometry"]) == (-1, None)


def test_metres_are_never_passed_off_as_degrees(tmp_path):
    with pytest.raises(FloorfixError, match="georeference"):
        write_fixes(tmp_path / "fixes.geojson", ["a"], [Fix("ok", 0, 1.0, 2.0)])
    assert not list(tmp_path.iterdir())
