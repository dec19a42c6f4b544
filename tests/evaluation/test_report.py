"""The report in a real browser. The fixes are given, so that what it must show is known."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from sample_files import picture

from floorfix import Fix, Site
from floorfix.core.capture import Capture
from floorfix.core.floor import Floor
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import Evaluation
from floorfix.evaluation.metrics import errors, score
from floorfix.evaluation.report import write_report
from floorfix.formats.picture import to_raster
from floorfix.site.layout import Layout

EVIL = '"><script>document.title = "ran"</script>'


def report(path, with_survey=True):
    # Turned a quarter, this plan covers x from 0 to 10 and y from 0 to 20. Its black corner is at 10, 0.
    cells = np.full((100, 200), 255, np.uint8)
    cells[70:, :30] = 0
    floors = {0: Floor(0, EVIL, plan=to_raster(cells, 0.1, 10, 0, 90)), 1: Floor(1)}
    spots = [(EVIL, 0, 0, 0), ("b", 0, 10, 20), ("c", 1, 5, 5)]
    survey = Survey([Capture(*spot, photos=(picture(),), label=EVIL) for spot in spots], floors, name=EVIL)
    queries = [Capture(f"{EVIL}{y}", 0, 2, y, photos=(picture(y),)) for y in range(10)]
    fixes = [Fix("ok", 0, 2.1, y, radius=1, matches=(EVIL,)) for y in range(10)]
    queries += [Capture("corner", 0, 8.5, 1.5, photos=(b"no photo",)), Capture("lost", 5, 1, 1)]
    fixes += [Fix("ok", 1, 5, 15, radius=1, matches=("c",)), Fix("unknown", reason=EVIL)]
    layout = Layout.of(survey)
    site = Site(layout, "default", None, {}, {"floorfix": "1"})
    write_report(
        path,
        Evaluation(site, queries, fixes, errors(queries, fixes, layout), score(queries, fixes, layout)),
        survey if with_survey else None,
    )
    return path


def test_without_the_survey_matches_are_named_but_not_shown(tmp_path):
    page = report(tmp_path / "report.html", with_survey=False).read_text("utf-8")
    assert "--survey FOLDER" in page and "Matches: " in page and "Match, " not in page


def test_the_page(tmp_path):
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    address, requests = report(tmp_path / "report.html").as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert (page.locator("script").count(), page.inner_text("h1")) == (0, EVIL)
        assert page.locator(".confusion tr").nth(1).locator("td").all_inner_texts() == ["10", "1", "·", "·"]
        assert page.locator("#worst article").first.inner_text().startswith("corner")
        assert "Survey this floor" in page.inner_text("#next")
        widths = page.eval_on_selector_all("#worst img", "images => images.map(image => image.naturalWidth)")
        assert widths == [48] * 12

        page.eval_on_selector_all(
            "#floor0 :is(.pin, .ring)", "shapes => shapes.forEach(shape => shape.remove())"
        )
        dot = page.locator("#floor0 .astray")
        dot.scroll_into_view_if_needed()
        box = dot.bounding_box()
        beside = Image.open(io.BytesIO(page.screenshot(clip=box | {"x": box["x"] + 15}))).convert("L")
        assert np.asarray(beside).max() < 150, "the query is not drawn on its corner of the plan"

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 360
