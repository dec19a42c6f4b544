"""Fixes, builds and whole commands, each beside its peer.

python -m benchmarks.speed [build] [photos] [decode] [wifi] [start]
"""

import io
import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from PIL import Image
from sklearn.neighbors import KNeighborsRegressor
from transformers import AutoModel, ResNetConfig, ResNetModel

from benchmarks.common import DATA, FLOORFIX, run, seconds, show, side_by_side
from floorfix import Site, build, read_queries, read_survey
from floorfix.core.capture import positions
from floorfix.vision.decode import decode
from floorfix.vision.encoding.features import DECODED_PIXELS
from floorfix.vision.encoding.model import MODEL, prepare

SCRATCH = TemporaryDirectory()
FOLDER = Path(SCRATCH.name)


@cache
def site_of(name: str) -> Path:
    build(DATA / name / "survey", path := FOLDER / f"{name}.site")
    return path


def empty_cache(name: str) -> None:
    os.environ["FLOORFIX_CACHE"] = str(FOLDER / name)
    prepare()


def building() -> None:
    survey, site = read_survey(DATA / "museum" / "survey"), FOLDER / "timed.site"
    photos = [photo for capture in survey.captures for photo in capture.photos]
    model, batches = AutoModel.from_pretrained(MODEL).eval(), np.reshape(photos[:96], (-1, 8))

    def features(batch: list[Path]) -> None:
        squares = [np.asarray(Image.open(photo).resize((224, 224))) for photo in batch]
        model(torch.tensor(np.array(squares)).permute(0, 3, 1, 2) / 255)

    features(batches[0])
    before = sum(seconds(features, batch) for batch in batches[::2])
    empty_cache("museum")
    fewer = replace(survey, captures=survey.captures[: round(len(survey.captures) / 1.01)])
    full, count = seconds(build, fewer, site), sum(len(capture.photos) for capture in fewer.captures)
    peer = (before + sum(seconds(features, batch) for batch in batches[1::2])) / batches.size
    show("build, for each photo", full / count, "DINOv2-S features in PyTorch", peer, 2)
    show("rebuild with 1% more photos", seconds(build, survey, site), "the full build", full, 10)
    print(f"site size: {site.stat().st_size / len(photos) / 1000:.1f} KB a photo (target 40)")

    count, queries = len(read_survey(DATA / "supermarket" / "survey").captures), DATA / "supermarket/queries"
    print(f"supermarket builds at {count / seconds(site_of, 'supermarket'):.0f} photos a second (target 30)")
    _, peak = run(*FLOORFIX, "locate", site_of("supermarket"), "--batch", queries, "--json")
    print(f"locating its queries takes {peak:.0f} MB at most (target 500)")


def photos() -> None:
    site, queries = Site.open(site_of("museum")), read_queries(DATA / "museum" / "queries")
    resnet = ResNetModel(ResNetConfig(depths=[3, 8, 36, 3])).eval()
    for views, target, some in (4, 3, queries[:65]), (1, 2, queries[65:]):
        inputs = [[photo.read_bytes() for photo in query.photos[:views]] for query in some]
        ours, peer = side_by_side(
            site.locate, lambda given: resnet(torch.ones(len(given), 3, 224, 224)), inputs
        )
        show(f"{views}-photo fix", ours, "ResNet-152's forward pass", peer, target)


def decoding() -> None:
    """A phone's real photo, saved as a 12-megapixel JPEG."""
    upright = Image.fromarray(decode(next((DATA / "formats/photos").glob("*.HEIC")).read_bytes(), 13e6).rgb)
    upright.resize((4032, 3024)).save(file := io.BytesIO(), "JPEG", quality=92)
    ours, peer = side_by_side(
        lambda content: decode(content, DECODED_PIXELS),
        lambda content: Image.open(io.BytesIO(content)).convert("RGB").resize((366, 274)),
        [file.getvalue()] * 13,
    )
    show("12-megapixel JPEG", ours, "Pillow's full decode and resize", peer, 2)


def wifi() -> None:
    site = Site.open(site_of("uji"))
    captures = [c for c in read_survey(DATA / "uji/survey").captures if c.scan]
    scans = [query.scan for query in read_queries(DATA / "uji" / "queries")]
    addresses = np.unique(np.concatenate([scan.address for scan in [*(c.scan for c in captures), *scans]]))

    def row(scan):
        levels = np.full(len(addresses), -105, np.float32)
        levels[addresses.searchsorted(scan.address)] = scan.rssi
        return levels

    knn = KNeighborsRegressor(5, algorithm="brute", metric="manhattan")
    knn.fit([row(capture.scan) for capture in captures], positions(captures)[1])
    inputs = [(scan.to_dict(), row(scan)[None]) for scan in scans]
    ours, peer = side_by_side(
        lambda given: site.locate(wifi=given[0]), lambda given: knn.predict(given[1]), inputs
    )
    show("WiFi fix on uji", ours, "brute-force Manhattan kNN", peer, 5)


def start() -> None:
    scan = FOLDER / "scan.json"
    scan.write_text(json.dumps(read_queries(DATA / "uji" / "queries")[0].scan.to_dict()))
    photo = read_queries(DATA / "museum" / "queries")[0].photos[0]
    for name, arguments, target in (
        ("WiFi", [site_of("uji"), "--wifi", scan], 2),
        ("a photo", [site_of("museum"), photo], 1),
    ):
        ours, peer = side_by_side(
            lambda given: subprocess.run([*FLOORFIX, "locate", *given], check=True, capture_output=True),
            lambda _: subprocess.run([sys.executable, "-c", "import torch"], check=True),
            [arguments] * 7,
            rounds=2,
        )
        show(f"floorfix locate with {name}", ours, "import torch", peer, target)


if __name__ == "__main__":
    parts = {"build": building, "photos": photos, "decode": decoding, "wifi": wifi, "start": start}
    with SCRATCH, torch.inference_mode():
        for name in sys.argv[1:] or parts:
            parts[name]()
