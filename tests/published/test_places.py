import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from floorfix.core.capture import Capture
from floorfix.core.survey import Link, Survey
from floorfix.published.places import Places, plan_edges


def places(xy, floor=None):
    floor = np.zeros(len(xy), int) if floor is None else np.array(floor)
    return Places([str(index) for index in range(len(xy))], floor, np.array(xy, float))


def test_the_answer_is_the_best_scored_place():
    """GLN's equation 6, and JVWL's equations 13 and 17: a place that is ruled out is never named."""
    belief = places([(0, 0), (1, 0), (2, 0)], [0, 0, 1]).belief(np.array([0.2, -np.inf, 0.9]), "photos")
    assert (belief.floor.tolist(), belief.xy.tolist(), belief.matches) == ([1], [[2, 0]], ("2", "0"))


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=9))
def test_neighbours_have_no_third_place_between_them(points):
    xy = np.array(sorted(points), float)
    apart, every = np.linalg.norm(xy[:, None] - xy, axis=2), range(len(xy))
    expected = {
        (a, b)
        for a in every
        for b in every
        if a != b and not any(max(apart[a, c], apart[b, c]) < apart[a, b] for c in every)
    }
    assert set(map(tuple, places(xy).neighbours().tolist())) == expected


def test_walks_in_the_survey_replace_inferred_edges_and_stairs_add_to_them():
    line = places([(0, 0), (1, 0), (2, 0), (0, 0)], [0, 0, 0, 1])
    captures = [Capture(name) for name in line.ids]

    def edges(*links):
        found = plan_edges(Survey(captures, links=list(links)), line, np.arange(4))
        return found[found[:, 0] < found[:, 1]].tolist()

    assert edges() == [[0, 1], [1, 2]]
    assert edges(Link("3", "0", "stairs")) == [[0, 1], [0, 3], [1, 2]]
    assert edges(Link("0", "2")) == [[0, 2]]
