"""The whole product on a small simulated building: drive, map, build, locate, report."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from floorfix.core.capture import Capture
from floorfix.core.method import Settings
from floorfix.core.progress import log
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import Evaluation
from floorfix.evaluation.report import write_report
from floorfix.formats.ros_map import write_map
from floorfix.importers.convert import import_sources
from floorfix.simulation.building import NAME, NOWHERE, SAMPLE, Building, links
from floorfix.simulation.compare import compare
from floorfix.simulation.drawing import draw_floor
from floorfix.simulation.layout import STOREY
from floorfix.simulation.presets import PRESETS, Design
from floorfix.simulation.simulate import refuse_if_used, simulate
from floorfix.simulation.visitor import Visitor
from floorfix.site.build import build
from floorfix.site.site import Site
from floorfix.survey.read import read_queries, read_survey
from floorfix.survey.write import append
from floorfix.vision.encoding.model import prepare

SITE, REPORT = "office.site", "report.html"


def demo(
    folder: Path, settings: Settings = Settings(), design: Design = PRESETS["small"]
) -> dict[str, Evaluation]:
    """Fill a new folder, or use the demo that it already holds, and locate its queries by each signal."""
    if (folder / SITE).is_file() and (folder / "truth").is_dir():
        log.info("Using the demo in %s; delete that folder to start afresh", folder)
    else:
        refuse_if_used(folder)
        prepare(settings.encoder)  # a missing model should stop the demo at once
        with TemporaryDirectory() as scratch:  # an interrupted demo leaves nothing behind
            _make(Building(design), Path(scratch) / "demo", settings)
            shutil.copytree(Path(scratch) / "demo", folder, dirs_exist_ok=True)
    log.info("Locating visitors by WiFi, by a photo, and by both")
    results = compare(
        Site.open(folder / SITE, settings), read_queries(folder / "queries", with_positions=True)
    )
    write_report(folder / REPORT, results["both"], read_survey(folder / "survey"))
    return results


def survey_by_slam(building: Building, folder: Path) -> Survey:
    """Import `bags` as `survey`, then add what a robot cannot know: plans, names, stairs and lifts."""
    storeys = [building.storey(floor) for floor in range(building.design.floors)]
    bags = [folder / "bags" / f"floor-{storey.number}" for storey in storeys]
    import_sources(
        bags, folder / "survey", {"elevation": ",".join(f"{s.number * STOREY:g}" for s in storeys)}
    )
    places = [
        Capture(f"place-{storey.number}-{index}", storey.number, x, y, storey.height(x), label=name)
        for storey in storeys
        for index, (name, (x, y)) in enumerate(storey.places.items())
    ]
    floors = {storey.number: draw_floor(storey) for storey in storeys}
    append(folder / "survey", Survey(places, floors, {}, links(places), NAME, NOWHERE))
    return read_survey(folder / "survey")


def _make(building: Building, folder: Path, settings: Settings) -> None:
    log.info("Driving a robot through a simulated office of %d floors", building.design.floors)
    simulate(building, folder, bags=True)
    _write_sample(building, folder)
    log.info("Turning its bags into maps and a survey")
    survey = survey_by_slam(building, folder)
    if ground := survey.floors[0].occupancy:
        write_map(folder / "map.yaml", ground)
    log.info("Building the site")
    build(survey, folder / SITE, settings=settings)


def _write_sample(building: Building, folder: Path) -> None:
    """One visitor's photos and scan, from the lounge upstairs."""
    visitor, lounge = Visitor("phone-b", building.later_network, photos=4), np.array(building.layout.lounge)
    sample = visitor.capture("sample", building.storey(1), lounge, 90, building.random(SAMPLE))
    for number, photo in enumerate(sample.photos, 1):
        assert isinstance(photo, bytes)
        (folder / f"photo-{number}.jpg").write_bytes(photo)
    assert sample.scan
    (folder / "scan.json").write_text(json.dumps(sample.scan.to_dict(), indent=2) + "\n", "utf-8")
