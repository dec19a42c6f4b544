import pytest

from floorfix import read_queries, read_survey


def test_the_command_writes_folders_that_read_back(cli, tmp_path):
    sizes = "--floors", 2, "--spacing", 6, "--queries", 3, "--query-photos", 2
    assert cli("simulate", "-o", tmp_path, *sizes).code == 0
    survey = read_survey(tmp_path / "survey")
    queries = read_queries(tmp_path / "queries", with_positions=True)
    assert all(floor.plan and floor.occupancy for floor in survey.floors.values())
    assert {(capture.floor, len(capture.photos)) for capture in survey.captures} == {(0, 4), (1, 4)}
    assert [(len(query.photos), bool(query.scan), query.placed) for query in queries] == [(2, True, True)] * 3
    assert all(query.odometry for query in read_queries(tmp_path / "walk"))


def test_a_folder_in_use_is_left_alone(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    run = cli("simulate", "-o", tmp_path)
    assert run.code and "not empty" in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("option", ["--floors=0", "--width=5", "--spacing=nan", "--access-points=99999"])
def test_sizes_past_the_limits_are_refused(cli, tmp_path, option):
    run = cli("simulate", "-o", tmp_path / "new", option)
    assert run.code and option[2:7] in run.err and "not from" in run.err
    assert not (tmp_path / "new").exists()
