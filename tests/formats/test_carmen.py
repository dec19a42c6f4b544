import bz2
import gzip
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from floorfix.core.errors import FloorfixError
from floorfix.formats.carmen import read_carmen

LOG = b"""# message formats defined: PARAM SYNC ODOM FLASER
PARAM robot_frontlaser_offset -0.04 nohost 0
FLASER 4 1.5 81.83 0 2.25 9 9 9 1 2 0.5 100.25 host 0.1
ODOM 1 2 0.5 0 0 0 100.3 host 0.2
FLASER 4 1.25 3 inf 2 9 9 9 1.5 2 0.25 100.125 host 0.3
"""


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.clf", bytes),
        ("a.log.GZ", gzip.compress),
        ("a.bz2", bz2.compress),
        ("a.xz", lzma.compress),
        ("windows.txt", lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n").replace(b" ", b"\t")),
    ],
)
def test_a_log_reads_the_same_however_it_is_saved(tmp_path, name, save):
    (tmp_path / name).write_bytes(save(LOG))
    log = read_carmen(tmp_path / name)
    assert log.times.tolist() == [100.25, 100.125]
    assert log.odometry.tolist() == [[1, 2, 0.5], [1.5, 2, 0.25]]
    assert log.laser == -0.04
    np.testing.assert_equal(log.sweeps[0].ranges, [1.5, np.nan, np.nan, 2.25])
    assert log.sweeps[0][1:3] == (-np.pi / 2, np.pi / 4)


def test_a_robotlaser_line_gives_its_own_angles_and_mount(tmp_path):
    line = (
        "ROBOTLASER1 0 -2 4 2 30 0.01 0 3 1 30 2 1 77 5 6.2 1.5708 5 6 1.5708 0 0 0.5 0.3 1000 42.5 host 1\n"
    )
    (tmp_path / "a.clf").write_text(line)
    log = read_carmen(tmp_path / "a.clf")
    assert (log.times.tolist(), log.odometry.tolist(), log.sweeps[0][1:3]) == (
        [42.5],
        [[5, 6, 1.5708]],
        (-2, 2),
    )
    np.testing.assert_equal(log.sweeps[0].ranges, [1, np.nan, 2])
    assert log.laser == pytest.approx(0.2, abs=1e-4)


def test_a_damaged_line_is_named_and_skipped(tmp_path, caplog):
    (tmp_path / "a.clf").write_bytes(LOG + b"FLASER 4 1.25 3")
    assert len(read_carmen(tmp_path / "a.clf").sweeps) == 2
    assert "line 6" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gz", gzip.compress(LOG)[:-20], "cut short"),
        ("a.bz2", LOG, "damaged"),
        ("a.clf", b"x,y\n", "no laser"),
    ],
)
def test_what_is_no_log_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FloorfixError, match=message):
        read_carmen(tmp_path / name)


@given(
    st.integers(0, len(LOG)),
    st.integers(0, 6),
    st.sampled_from([b"", b"-", b" nan ", b"9e99", b"\xff", b" 0 "]),
)
def test_damage_anywhere_spoils_at_most_two_lines(tmp_path_factory, at, lost, noise):
    file = tmp_path_factory.getbasetemp() / "damaged.clf"
    file.write_bytes(LOG[:at] + noise + LOG[at + lost :] + b"\n" + LOG)
    log = read_carmen(file)
    assert 2 <= len(log.sweeps) <= 4
    assert np.isfinite(np.c_[log.times, log.odometry]).all()
