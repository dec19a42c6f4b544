from dataclasses import replace

import numpy as np
import pytest
from robots import OFFICE, Run, box, polygon, ranges

from floorfix.core.errors import FloorfixError
from floorfix.core.floor import FREE, WALL
from floorfix.formats.ros_map import read_map
from floorfix.slam.mapping import map_log, write_drive
from floorfix.slam.motion import measured_steps
from floorfix.slam.occupancy import Grid
from floorfix.slam.timing import retimed

RUN = Run()
LOG = RUN.log()


def test_the_path_is_found_to_centimetres_though_the_wheels_are_a_metre_out():
    assert RUN.error(LOG.odometry).max() > 1
    assert RUN.error(map_log(LOG).poses).max() < 0.03


def test_the_files_hold_every_scan_and_the_true_walls(tmp_path):
    write_drive(tmp_path, map_log(LOG))
    rows = np.loadtxt(tmp_path / "trajectory.tum")
    assert rows[:, 0] == pytest.approx(LOG.times, abs=1e-6)
    assert RUN.error(rows[:, 1:4]).max() < 0.03
    assert 2 * np.arctan2(rows[60, 6], rows[60, 7]) == pytest.approx(RUN.truth(RUN.times[60])[1], abs=0.01)
    grid = Grid.of(read_map(tmp_path / "map.yaml"))
    walls, free = (
        grid.corner + (np.argwhere(grid.cells == level) @ [1j, 1] + 0.5 + 0.5j) * grid.resolution
        for level in (WALL, FREE)
    )
    true = np.concatenate([np.linspace(start, end, 400) for start, end in OFFICE])
    assert abs(walls[:, None] - true).min(1).max() < 0.1
    assert len(walls) * grid.resolution > 45
    assert not ((abs(free.real - 5.5) < 2.4) & (abs(free.imag - 4) < 0.9)).any()  # inside the core


def changed(odometry):
    return replace(LOG, odometry=odometry)


def from_sweep(first, change):
    return LOG.odometry + (np.arange(len(LOG.times)) >= first)[:, None] * np.array(change)


@pytest.mark.parametrize(
    "log",
    [
        changed(np.r_[LOG.odometry[:1], LOG.odometry[1:] * np.nan]),
        changed(LOG.odometry[[0] * len(LOG.times)]),
        changed(2 * LOG.odometry[0] - LOG.odometry),
        changed(from_sweep(30, (40, -30, 0))),
        changed(np.r_[LOG.odometry[:20], LOG.odometry[[19] * 3], LOG.odometry[23:]]),
        replace(LOG, gyro=np.degrees(LOG.odometry[:, 2])),
        replace(LOG, gyro=RUN.truth(RUN.times)[1]),
        replace(LOG, times=LOG.times - 0.3 * (np.arange(len(LOG.times)) % 7 == 3)),
    ],
    ids=["none", "dead", "mirrored", "reset", "stalled", "gyro in degrees", "gyro", "steps back"],
)
def test_faulty_motion_sensors_do_no_harm(log):
    assert RUN.error(map_log(log).poses).max() < 0.05


def test_a_turn_that_the_wheels_invent_is_overruled():
    odometry = LOG.odometry.copy()
    onward = (odometry[25:, :2] - odometry[25, :2]) @ [1, 1j] * np.exp(1.2j)
    odometry[25:] = np.c_[
        onward.real + odometry[25, 0], onward.imag + odometry[25, 1], odometry[25:, 2] + 1.2
    ]
    assert RUN.error(map_log(changed(odometry)).poses).max() < 0.05


@pytest.mark.parametrize("wheels", [True, False])
def test_a_gap_of_seconds_is_bridged(wheels):
    times = RUN.times[(RUN.times < 7) | (RUN.times > 11)]
    log = RUN.log(times)
    log.odometry[1:] *= 1 if wheels else np.nan
    assert RUN.error(map_log(log).poses, times).max() < 0.05


def test_zero_infinite_and_missing_ranges_are_ignored():
    log = RUN.log()
    for sweep in log.sweeps:
        sweep.ranges[::5], sweep.ranges[1::9], sweep.ranges[2::11] = 0, np.inf, np.nan
    for sweep in log.sweeps[:2] + log.sweeps[30:36]:
        sweep.ranges[:] = 0
    assert RUN.error(map_log(log).poses).max() < 0.06


def test_a_laser_that_saw_nothing_is_refused():
    with pytest.raises(FloorfixError, match="saw no walls"):
        map_log(Run(reach=0).log(RUN.times[:30]))


@pytest.mark.parametrize("count", [1, 2])
def test_the_shortest_logs_give_a_map(count):
    drive = map_log(LOG.part(slice(count)))
    assert RUN.error(drive.poses, RUN.times[:count]).max() < 0.03
    assert (drive.grid().cells == WALL).sum() > 100


def test_a_long_loop_is_closed_among_look_alike_bays():
    """With 4 m of reach, the wheels alone say how far the robot has come along the bare stretches."""
    bays = [wall for x in range(4, 28, 4) for wall in box(x + 0j, 0.4, 0.4)]
    walls = polygon(0, 30, 30 + 20j, 20j) + box(3 + 3j, 24, 14) + bays + box(0.1 + 2j, 0.5, 0.3)
    run = Run(walls, [1.5 + 1.5j, 28.5 + 1.5j, 28.5 + 18.5j, 1.5 + 18.5j, 1.5 + 1.5j, 20 + 1.5j], reach=4)
    assert ranges(walls, 15 + 18.5j, np.array([0, np.pi])).min() > run.reach
    drive = map_log(run.log())
    truth, again = run.truth(run.times)[0], np.flatnonzero(run.times > run.times[-1] - 15)
    before = abs(truth[again, None] - truth[:120]).argmin(1)

    def misfit(poses):
        error = poses @ [1, 1j, 0] - truth
        return abs(error[again] - error[before])

    assert misfit(drive.track.poses).min() > 0.2
    assert misfit(drive.poses).max() < 0.03


@pytest.mark.parametrize("delay", [5e-4, -5e-4])
def test_the_order_of_the_beams_is_found_whatever_the_driver_says(delay):
    log = RUN.log(delay=delay)
    assert retimed(log, measured_steps(log)).sweeps[0].beam_delay == delay
