from itertools import product

import numpy as np
from sample_files import hall

from floorfix import build, read_queries, read_survey
from floorfix.core.floor import FREE, WALL, Floor
from floorfix.core.survey import Survey
from floorfix.evaluation.evaluate import evaluate
from floorfix.evaluation.weak import unsurveyed, weak_areas
from floorfix.formats.picture import to_raster
from floorfix.site.layout import Layout

GRID = list(product([0], range(0, 41, 2), range(0, 21, 2)))


def test_the_suggested_spots_mend_an_end_that_was_left_out(tmp_path):
    def tried(name, spots):
        return evaluate(build(hall(tmp_path / name, spots)), queries)

    surveyed = [spot for spot in GRID if spot[1] < 26]
    asked = [(0, x + 0.7, y + 0.7) for _, x, y in GRID if x < 40 and y < 20]
    queries = read_queries(hall(tmp_path / "queries", asked, seed=1), with_positions=True)
    before = tried("before", surveyed)
    areas = weak_areas(before, before.site.layout)
    assert areas[0].x > 30 and areas[0].gap > 5
    suggested = [(0, *place.spot) for place in [*areas, *unsurveyed(before, before.site.layout, areas)]]
    assert tried("after", surveyed + suggested).score.error_2d.mean < 0.7 * before.score.error_2d.mean


def test_open_space_on_a_map_is_suggested_but_never_a_wall(tmp_path):
    survey = read_survey(hall(tmp_path, GRID[::3]))
    cells = np.full((100, 400), FREE, np.uint8)  # 80 by 20 m, with a solid end
    cells[:, 300:] = WALL
    mapped = Layout.of(Survey(survey.captures, {0: Floor(0, occupancy=to_raster(cells, 0.2))}))
    gaps = unsurveyed(evaluate(build(survey), survey.captures), mapped, [])
    assert gaps[0].gap > 18
    assert all(40 < gap.spot[0] < 59.7 for gap in gaps)
