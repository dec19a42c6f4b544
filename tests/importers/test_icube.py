import shutil
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from floorfix.importers.icube import read_part
from floorfix.survey.read import read_survey

XY = [(0, 0), (0, 0), (1, 0), (2, 0), (2, 1), (2, 2)]  # row 0 is unused; then a road east, and one north


def photograph(folder, locations, numbers):
    folder.mkdir(exist_ok=True)
    for location in locations:
        for number in numbers:
            Image.new("RGB", (8, 8), (location % 256, 20 * number, 0)).save(
                folder / f"{location}_{number:05}.jpg"
            )


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "wcp"
    photograph(folder, range(1, 6), range(1, 9))
    photograph(folder / "test", [2, 3], range(9, 13))
    photograph(folder / "test_zl", [2], range(1, 13))
    np.save(folder / "loc_vec.npy", np.array(XY, float))
    (folder / "wcp_path.txt").write_text("0 1 3\n1 4 5\n")
    return folder


def photographed(survey):
    return [(capture.x, capture.y) for capture in survey.captures if capture.photos]


def test_the_command_imports_sets_of_four_and_the_roads(cli, source, tmp_path):
    assert cli("import", source, "-o", tmp_path / "survey").code == 0
    survey = read_survey(tmp_path / "survey")
    assert photographed(survey) == [xy for xy in XY[1:] for _ in range(2)]
    expected = [(source / f"1_{number:05}.jpg").read_bytes() for number in range(5, 9)]
    assert [photo.read_bytes() for photo in survey.captures[1].photos] == expected
    at = {capture.id: (capture.x, capture.y) for capture in survey.captures}
    assert [(at[link.start], at[link.end]) for link in survey.links] == list(pairwise(XY[1:]))


def test_the_parts(source):
    assert photographed(read_part(source, "test")) == [(1, 0), (2, 0)]
    assert photographed(read_part(source, "unseen")) == [(1, 0)] * 3 + [(2, 2)] * 2
    seen = read_part(source, "seen")
    assert photographed(seen) == [(0, 0)] * 2 + [(2, 0)] * 3 + [(2, 1)] * 2
    assert [(capture.x, capture.y) for capture in seen.captures if not capture.photos] == [(1, 0), (2, 2)]


@pytest.mark.parametrize("text", ["\ufeff0 1 3\r\n\r\n1 4 5", "0\t1\t3 \n 1  4 5\n\n"])
def test_the_roads_may_be_saved_another_way(text, source):
    expected = read_part(source, "train").links
    (source / "wcp_path.txt").write_bytes(text.encode())
    assert read_part(source, "train").links == expected


@pytest.mark.parametrize(("name", "seen", "unseen"), [("icube", 102, 112), ("wcp", 204, 190)])
def test_the_real_annotations_split_as_the_paper_says(name, seen, unseen, data, tmp_path):
    for path in (data / "formats" / "icube" / name).iterdir():
        shutil.copyfile(path, tmp_path / path.name)
    photograph(tmp_path / "train", range(1, seen + unseen + 1), range(1, 5))
    survey = read_part(tmp_path, "seen")
    assert (len(survey.captures), len(photographed(survey))) == (seen + unseen, seen)
    assert len(read_part(tmp_path, "unseen").captures) == unseen
    at = {capture.id: complex(capture.x, capture.y) for capture in survey.captures}
    assert max(abs(at[link.start] - at[link.end]) for link in survey.links) < 1.5


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "2_00003.jpg").unlink(), "location 2 has 7 photos, not sets of four"),
        (lambda folder: photograph(folder, [6], range(4)), "loc_vec.npy has no location 6"),
        (lambda folder: (folder / "wcp_path.txt").unlink(), "has no list of roads"),
        (lambda folder: (folder / "wcp_path.txt").write_text("0 1 3\n1 4 9"), "wcp_path.txt, row 2"),
        (lambda folder: (folder / "wcp_path.txt").write_text("0 1 3"), "location 4 is on no road"),
        (lambda folder: (folder / "loc_vec.npy").write_text("1,2"), "not a NumPy array"),
        (lambda folder: np.save(folder / "loc_vec.npy", np.array([{}])), "not a NumPy array"),
        (lambda folder: np.save(folder / "loc_vec.npy", np.ones((6, 3))), "expected 2 finite numbers"),
        (lambda folder: np.save(folder / "adjacency_matrix.npy", np.ones((2, 6))), "expected 6 rows"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(spoil, message, cli, source, tmp_path):
    spoil(source)
    run = cli("import", source, "-o", tmp_path / "survey")
    assert run.code and message in run.err
    assert not (tmp_path / "survey").exists()
