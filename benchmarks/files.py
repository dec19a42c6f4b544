"""Reading surveys: a real one beside the standard library's parser, and a generated one at full scale."""

import csv
import gzip
import io
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from PIL import Image

from benchmarks.common import DATA, run, show, side_by_side
from floorfix import read_survey

SCANS, READINGS, PHOTOS, ACCESS_POINTS = 200_000, 50, 100_000, 10_000
READ = "import sys, floorfix; floorfix.read_survey(sys.argv[1])"  # in a process of its own


def read_with_csv(folder: Path) -> dict[str, dict[str, float]]:
    """The readings alone, unchecked."""
    scans: dict[str, dict[str, float]] = defaultdict(dict)
    with gzip.open(folder / "wifi.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            scans[row["id"]][row["bssid"]] = float(row["rssi"])
    return scans


def generate(folder: Path) -> None:
    random, ids = np.random.default_rng(0), pl.Series([f"capture-{row}" for row in range(SCANS)])
    Image.new("RGB", (32, 24)).save(photo := io.BytesIO(), "JPEG")
    photos = [f"{row}.jpg" for row in range(PHOTOS)]
    for name in photos:
        (folder / name).write_bytes(photo.getvalue())
    x, y = random.uniform(0, 500, (2, SCANS)).round(3)
    captures = {"id": ids, "floor": random.integers(0, 20, SCANS), "x": x, "y": y}
    pl.DataFrame(captures | {"photos": photos + [None] * (SCANS - PHOTOS)}).write_csv(folder / "captures.csv")
    addresses = pl.Series([random.bytes(6).hex(":") for _ in range(ACCESS_POINTS)])
    readings = {
        "id": ids.gather(np.arange(SCANS).repeat(READINGS)),
        "bssid": addresses.gather(random.integers(0, ACCESS_POINTS, SCANS * READINGS)),
        "rssi": random.integers(-95, -30, SCANS * READINGS),
    }
    pl.DataFrame(readings).write_csv(folder / "wifi.csv")


def main() -> None:
    ours, peer = side_by_side(read_survey, read_with_csv, [DATA / "mall" / "survey"] * 3, rounds=2)
    show("read and check the mall survey", ours, "csv.DictReader on its readings", peer, 2)
    with TemporaryDirectory() as folder:
        generate(Path(folder))
        print(f"{SCANS:,} generated scans of {READINGS} readings, {PHOTOS:,} photos: ", end="", flush=True)
        print("{:.1f} s, {:.0f} MB at most (target 1,500)".format(*run(sys.executable, "-c", READ, folder)))


if __name__ == "__main__":
    main()
