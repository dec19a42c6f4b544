from itertools import product

import pytest
from sample_files import hall

from floorfix import FloorfixError, read_survey
from floorfix.evaluation.evaluate import hold_out


def test_no_held_out_spot_stays_in_the_survey(tmp_path):
    survey = read_survey(hall(tmp_path, list(product([0, 1], range(0, 41, 8), [0, 10, 20])) * 3))
    kept, held = hold_out(survey)
    assert 0 < len(held) < len(kept.captures)
    assert not {(c.floor, c.x, c.y) for c in held} & {(c.floor, c.x, c.y) for c in kept.captures}


def test_one_spot_is_too_few(tmp_path):
    with pytest.raises(FloorfixError, match="two spots or more"):
        hold_out(read_survey(hall(tmp_path, [(0, 1, 1)] * 5)))
