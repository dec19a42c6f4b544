import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from floorfix.core.capture import Capture
from floorfix.core.scan import Scan
from floorfix.core.survey import Survey
from floorfix.survey.write import append

FLOORS, SPOTS, VIEWS = 2, 4, 3
TRANSMITTERS = np.array([(x, floor * 6) for floor in range(FLOORS) for x in (0, 5, 10)])


@pytest.fixture(autouse=True, scope="package")
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FLOORFIX_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def photo(floor, spot, view, noise):
    """Each view is its own pattern of coloured squares."""
    squares = np.random.default_rng([floor, spot, view]).integers(256, size=(4 + spot, 4 + 4 * floor, 3))
    pixels = np.asarray(
        Image.fromarray(squares.astype(np.uint8)).resize((160, 120), Image.Resampling.NEAREST)
    )
    file = io.BytesIO()
    Image.fromarray(np.uint8(np.clip(pixels + noise.normal(0, 2, pixels.shape), 0, 255))).save(file, "PNG")
    return file.getvalue()


def visit(seed):
    noise = np.random.default_rng(seed)
    for floor in range(FLOORS):
        for spot in range(SPOTS):
            distance = np.linalg.norm(TRANSMITTERS - (3 * spot, floor * 6), axis=1)
            rssi = np.round(-35 - 25 * np.log10(1 + distance) + noise.normal(0, 0.5, len(distance)))
            photos = tuple(photo(floor, spot, view, noise) for view in range(VIEWS))
            scan = Scan(np.arange(1, len(rssi) + 1), rssi)
            yield Capture(f"{floor}-{spot}", floor, 3.0 * spot, 0.0, photos=photos, scan=scan)


@pytest.fixture(scope="package")
def survey():
    """Two floors, each with four spots 3 m apart along x, and three views and a scan at each."""
    return Survey(list(visit(0)))


@pytest.fixture(scope="package")
def queries():
    """A second visit to each spot."""
    return list(visit(1))


@pytest.fixture(scope="package")
def folders(survey, queries, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    append(folder / "survey", survey)
    append(folder / "queries", Survey(queries))
    append(folder / "photos-only", Survey([replace(capture, scan=None) for capture in survey.captures]))
    append(folder / "wifi-only", Survey([replace(capture, photos=()) for capture in survey.captures]))
    return folder
