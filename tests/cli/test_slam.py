import numpy as np
from robots import Run

RUN = Run(corners=[1.5 + 1.5j, 6 + 1.5j])


def test_a_bag_becomes_a_map_and_the_map_a_route(cli, tmp_path):
    mapped = cli("slam", RUN.write(tmp_path / "drive.bag"), "-o", tmp_path / "out")
    assert (mapped.code, mapped.out.split(":")[0]) == (0, "24 scans along 4 m")
    assert RUN.error(np.loadtxt(tmp_path / "out/trajectory.tum")[:, 1:]).max() < 0.03
    assert cli("plan", tmp_path / "out/map.yaml", "-o", tmp_path / "out/route.csv").code == 0
    names = {file.name for file in (tmp_path / "out").iterdir()}
    assert names == {"trajectory.tum", "map.yaml", "map.png", "path.png", "route.csv", "route.png"}

    picture = (tmp_path / "out/map.png").read_bytes()
    run = cli("plan", tmp_path / "out", "-o", tmp_path / "out/map.csv")
    assert run.code and "would be lost" in run.err and (tmp_path / "out/map.png").read_bytes() == picture


def test_bad_input_gets_a_message_and_writes_nothing(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    for arguments, message in [
        ([tmp_path / "missing.bag"], "missing.bag: No such file"),
        ([tmp_path / "missing"], "missing: No such file"),
        ([tmp_path / "notes.txt"], "no laser scan"),
        ([tmp_path], "one CARMEN log, or one ROS bag"),
        ([tmp_path / "notes.txt", "--set", "speed=2"], "no option 'speed'"),
    ]:
        run = cli("slam", *arguments, "-o", tmp_path / "out")
        assert run.code
        assert message in run.err
    assert not (tmp_path / "out").exists()
