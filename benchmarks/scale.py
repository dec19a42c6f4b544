"""An airport: 100,000 photos, 200,000 scans, 10,000 access points and 20 floors. Linux only.

The scans are generated. The photos are `museum` once and `supermarket` many times over, so the cache stands
in for encoding them. The sites are kept in the folder, if one is given, and are not built again.

python -m benchmarks.scale [FOLDER]
"""

import sys
import threading
import time
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks.common import DATA, seconds, show, side_by_side
from floorfix import Site, build, read_queries, read_survey
from floorfix.core.capture import Capture
from floorfix.core.scan import Scan
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import evaluate
from floorfix.vision.retrieval.gallery import SHORTLIST

PHOTOS, FLOORS = 100_000, 20
SCANS, ACCESS_POINTS, READINGS = 10_000, 500, 50  # on each floor, and in a scan
SIZE = 300, 150  # metres


def scans(floor: int, number: int, seed: int) -> list[Capture]:
    access_points = np.random.default_rng(floor).uniform(0, SIZE, (ACCESS_POINTS, 2))
    random = np.random.default_rng([floor, seed])
    captures = []
    for index, (x, y) in enumerate(random.uniform(0, SIZE, (number, 2))):
        rssi = random.normal(-35 - 30 * np.log10(np.hypot(*(access_points - (x, y)).T) + 2), 4).round()
        heard = rssi.argsort()[-READINGS:]
        scan = Scan(heard + floor * ACCESS_POINTS + 1, rssi[heard].astype(np.float32))
        captures.append(Capture(f"scan-{floor}-{index}", floor, x, y, scan=scan))
    return captures


def airport(museum: list[Capture]) -> Survey:
    shop = read_survey(DATA / "supermarket" / "survey").captures
    shops = (
        replace(each, id=f"{copy}-{each.id}", floor=copy % FLOORS, x=each.x + 150 + 60 * (copy // FLOORS))
        for copy in count()
        for each in shop
    )
    photos = museum + list(islice(shops, PHOTOS - sum(len(capture.photos) for capture in museum)))
    return Survey(photos + [capture for floor in range(FLOORS) for capture in scans(floor, SCANS, 0)])


def build_watched(survey: Survey, path: Path) -> None:
    builder = threading.Thread(target=build, args=(survey, path))
    start = time.perf_counter()
    peaks = np.zeros(2)
    builder.start()
    while builder.is_alive():
        memory = psutil.Process().memory_info()
        peaks = np.maximum(peaks, (memory.rss - memory.shared, memory.rss))
        builder.join(0.1)
    print(f"built {path.stat().st_size / 1e9:.1f} GB in {time.perf_counter() - start:.0f} s")
    print("at most {:.1f} GB of its own (target 4), and {:.1f} GB with mapped files".format(*peaks / 1e9))


def main(folder: Path) -> None:
    museum = read_survey(DATA / "museum" / "survey").captures
    small = folder / "small.site"
    large = folder / "large.site"
    if not small.exists():
        build(Survey(museum + scans(0, SCANS, 0)), small)
    if not large.exists():
        build_watched(airport(museum), large)
    print(f"opens in {seconds(Site.open, large):.2f} s (target 1)")
    sites = [Site.open(large), Site.open(small)]
    queries = read_queries(DATA / "museum/queries", with_positions=True)
    for name, asked in {
        "WiFi": scans(0, 400, 1),
        "one photo": [replace(query, photos=query.photos[:1]) for query in queries[:40]],
        "four photos": [replace(query, photos=query.photos[:4]) for query in queries[40:80]],
    }.items():
        ours, peer = side_by_side(
            *(lambda q, site=site: site.locate(q.photos, q.scan) for site in sites), asked
        )
        show(name, ours, "the small site", peer, 0.5)
    shortlist_cost()


def shortlist_cost() -> None:
    """The airport's photos repeat, so try a real site with a shortlist that is as small a share of it."""
    site = build(DATA / "supermarket" / "survey")
    queries = read_queries(DATA / "supermarket" / "queries", with_positions=True)
    share = len(site.layout.ids) * SHORTLIST // PHOTOS
    with patch("floorfix.vision.retrieval.gallery.SHORTLIST", share):
        error = evaluate(site, queries).score.error_2d
    print(f"supermarket with a shortlist of {share}: mean {error.mean:.2f}, median {error.median:.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
