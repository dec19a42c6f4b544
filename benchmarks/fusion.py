"""What fusion and SLAM are worth, in simulated buildings. About four minutes of one core for each seed.

python -m benchmarks.fusion [hard | slam] [SEED...]
"""

import io
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from floorfix import build, read_queries
from floorfix.core.capture import Capture, positions
from floorfix.evaluation.evaluate import Evaluation, evaluate
from floorfix.evaluation.metrics import Errors
from floorfix.simulation.building import Building
from floorfix.simulation.compare import compare, table
from floorfix.simulation.demo import survey_by_slam
from floorfix.simulation.presets import PRESETS
from floorfix.simulation.robot import CAMERA_MOUNT, Drive
from floorfix.simulation.simulate import simulate

SEEDS = {"hard": (100, 101), "slam": (100,)}  # nothing was tuned on seeds from 100
MISLED = slice(None, None, 3)  # the queries that are asked again with a misleading signal

Rows = Iterator[tuple[str, Evaluation]]


def hard(seed: int) -> Rows:
    building, random = Building(PRESETS["hard"], seed), np.random.default_rng(seed)
    site, queries = build(building.survey()), building.queries()
    yield from compare(site, queries).items()
    moved = building.queries(photos=False, network=building.network.moved(np.array([2]), random))
    strays = queries[len(queries) // 2 :] + queries[: len(queries) // 2]  # three floors away
    for case, asked in {
        "moved access point": [replace(query, scan=other.scan) for query, other in zip(queries, moved)],
        "covered lens": [replace(query, photos=(fingertip(random),)) for query in queries],
        "scan from elsewhere": [replace(query, scan=other.scan) for query, other in zip(queries, strays)],
    }.items():
        yield from ((f"{case}: {name}", row) for name, row in compare(site, asked[MISLED]).items())


def slam(seed: int) -> Rows:
    building = Building(replace(PRESETS["small"], queries=150), seed)
    drives = [Drive(building, floor) for floor in range(building.design.floors)]
    with TemporaryDirectory() as folder:
        simulate(building, Path(folder), bags=True)
        survey = survey_by_slam(building, Path(folder))
        queries = read_queries(Path(folder) / "queries", with_positions=True)
        sensed = [capture for capture in survey.captures if capture.photos or capture.scan]
        exact = [truly(capture, drives[capture.floor]) for capture in sensed]
        error = np.linalg.norm(positions(sensed)[1] - positions(exact)[1], axis=1) * 100
        print(
            f"seed {seed}: the survey is off by {error.mean():.1f} cm on average, {error.max():.1f} at most"
        )
        for name, captures in ("SLAM's poses", sensed), ("true poses", exact):
            yield name, evaluate(build(replace(survey, captures=captures)), queries)


def truly(capture: Capture, drive: Drive) -> Capture:
    time = np.array([capture.time])
    x, y, _ = drive.positions(time, CAMERA_MOUNT if capture.photos else (0, 0, 0))[0]
    return replace(capture, x=x, y=y, heading=np.degrees(drive.poses(time)[0, 2]))


def fingertip(random: np.random.Generator) -> bytes:
    """A photo through a finger: a red glow and noise, which is not plain enough to count as blank."""
    glow = Image.fromarray(random.uniform(0.2, 1, (3, 3)).astype(np.float32)).resize((320, 240))
    pixels = random.normal(np.asarray(glow)[..., None] * (190, 50, 35), 4).clip(0, 255)
    Image.fromarray(pixels.astype(np.uint8)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def main(arguments: Sequence[str]) -> None:
    for study in hard, slam:
        if arguments and arguments[0] != study.__name__:
            continue
        seeds, pooled = [int(seed) for seed in arguments[1:]] or SEEDS[study.__name__], defaultdict(list)
        for seed in seeds:
            for name, row in study(seed):
                pooled[name].append(row.errors)
        print(f"Simulated, {study.__name__}, seeds {', '.join(map(str, seeds))}")
        print(table({name: Errors(*map(np.concatenate, zip(*rows))) for name, rows in pooled.items()}))


if __name__ == "__main__":
    main(sys.argv[1:])
