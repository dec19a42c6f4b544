"""Accuracy on the real sets: as they are, along their walks, and with queries from other cameras and phones.

python -m benchmarks.accuracy [SET...]
"""

import io
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from benchmarks.common import DATA
from floorfix import Site, build, read_queries
from floorfix.core.capture import Capture
from floorfix.core.scan import Scan
from floorfix.evaluation.evaluate import evaluate
from floorfix.vision.decode import focal_tags

PHOTOS = "supermarket", "supermarket-sparse", "museum", "night"
WIFI = "uji", "tampere", "tut1", "dsi", "library", "wifine", "mall"
WALKED = "supermarket", "supermarket-sparse", "wifine", "mall"
FOREIGN = {"supermarket": "museum", "museum": "supermarket"}
SAMPLE = 125  # queries that are altered, about

CAMERAS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "unaltered": lambda image: image,
    "cropped to 70%": lambda image: ImageOps.fit(image, image.size, bleed=0.15),
    "cropped to portrait": lambda image: ImageOps.fit(image, (image.height * 3 // 4, image.height)),
    "rolled by 10°": lambda image: image.rotate(10, Image.Resampling.BICUBIC),
    "a quarter as bright": lambda image: ImageEnhance.Brightness(image).enhance(0.25),
}
ZOOMS = {"cropped to 70%": 1 / 0.7, "cropped to portrait": np.hypot(16 / 9, 1) / np.hypot(3 / 4, 1)}


def retaken(query: Capture, camera: Callable[[Image.Image], Image.Image], focal: float = np.nan) -> Capture:
    """Without a `focal` length, in diagonals, nothing tells the locator that the lens is another."""
    files, exif = [io.BytesIO() for _ in query.photos], focal_tags(focal)
    for photo, file in zip(query.photos, files):
        camera(Image.open(photo)).save(file, "JPEG", quality=90, exif=exif)
    return replace(query, photos=tuple(file.getvalue() for file in files))


def reheard(queries: list[Capture]) -> Iterator[Capture]:
    addresses = np.unique(np.concatenate([query.scan.address for query in queries]))
    left = np.random.default_rng(0).permutation(addresses)[: round(0.7 * len(addresses))]
    for query in queries:
        scan, kept = query.scan, np.isin(query.scan.address, left)
        age = None if scan.age is None else scan.age[kept]
        yield replace(query, scan=Scan(scan.address[kept], scan.rssi[kept] - 10, age))


def report(label: str, site: Site, queries: list[Capture], track=None) -> None:
    score = evaluate(site, queries, track=track).score
    error, turn = score.error_2d, score.heading_error
    heading = f", heading {turn.median:.1f}°" if turn else ""
    print(
        f"{label:34} mean {error.mean:.2f}, median {error.median:.2f}, floor {score.floor_accuracy:.1%}, "
        f"answered {score.answered:.1%}, within radius {score.radius_coverage:.1%}{heading}",
        flush=True,
    )


def main(names: list[str]) -> None:
    for name in names or PHOTOS + WIFI:
        site = build(DATA / name / "survey")
        queries = read_queries(DATA / name / "queries", with_positions=True)
        report(name, site, queries)
        for track in ("live", "smooth") if name in WALKED else ():
            report(f"  {track}", site, queries, track)
        for label, camera in CAMERAS.items() if name.startswith("supermarket") else ():
            some = queries[:: round(len(queries) / SAMPLE)]
            report(f"  {label}", site, [retaken(query, camera) for query in some])
            if label in ZOOMS:
                focal = ZOOMS[label] * site.method.photos.scene.usual_focal
                report(f"  {label}, with EXIF", site, [retaken(query, camera, focal) for query in some])
        if name == "mall":
            report("  30% of APs gone, 10 dB weaker", site, list(reheard(queries)))
        if name in FOREIGN:
            photos = [
                photo for query in read_queries(DATA / FOREIGN[name] / "queries") for photo in query.photos
            ]
            fixes = list(site.locate_all([Capture(photos=(photo,)) for photo in photos[::2]]))
            print(
                f"  answers {np.mean([fix.status == 'ok' for fix in fixes]):.1%} of {FOREIGN[name]}'s photos"
            )


if __name__ == "__main__":
    main(sys.argv[1:])
