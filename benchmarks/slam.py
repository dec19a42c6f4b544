"""`floorfix slam` on the public logs: the whole process against real time, and its errors."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.common import DATA, FLOORFIX, run, show
from floorfix.core.arrays import Floats, Mask

# Metres and degrees, tuned for each log (Hess, Kohler, Rapp and Andor 2016).
CARTOGRAPHER = {"intel": (0.0229, 0.453), "fr079": (0.0452, 0.538), "killian": (0.0395, 0.352)}
LOOP = 60  # seconds between the two poses of a relation that closes a loop
TARGET = 200


def relation_errors(times: Floats, poses: Floats, relations: Path) -> tuple[Floats, Floats, Mask]:
    """Each relation's error in metres and in degrees (Kümmerle et al. 2009), and whether it is a loop."""
    truth, order = np.loadtxt(relations), np.argsort(times, kind="stable")
    nearest = np.interp(truth[:, :2], times[order], np.arange(len(times))).round().astype(int)
    start, end = poses[order[nearest.T]]
    step = (end - start)[:, :2] @ [1, 1j] * np.exp(-1j * start[:, 2])
    turn = np.angle(np.exp(1j * (end[:, 2] - start[:, 2] - truth[:, 7])), deg=True)
    return abs(step - truth[:, 2:4] @ [1, 1j]), abs(turn), np.ptp(truth[:, :2], axis=1) > LOOP


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        logs = {name: next((DATA / "lidar").glob(f"{name}.clf*")) for name in ("csail", *CARTOGRAPHER)}
        run(*FLOORFIX, "slam", logs["fr079"], "-o", folder)  # fills the cache of compiled code
        for name, log in logs.items():
            seconds, megabytes = sorted(run(*FLOORFIX, "slam", log, "-o", folder) for _ in range(3))[1]
            rows = np.loadtxt(folder / "trajectory.tum")
            show(f"slam {name}", seconds, "real time", np.ptp(rows[:, 0]), TARGET)
            print(f"  {1e3 * seconds / len(rows):.2f} ms a scan, {megabytes:.0f} MB at most")
            if name in CARTOGRAPHER:
                poses = np.c_[rows[:, 1:3], 2 * np.arctan2(rows[:, 6], rows[:, 7])]
                metres, degrees, loops = relation_errors(rows[:, 0], poses, DATA / f"lidar/{name}.relations")
                print("  Cartographer: {} m, {}°".format(*CARTOGRAPHER[name]))
                for label, chosen in (("all", loops | ~loops), ("loop", loops)):
                    errors = f"{metres[chosen].mean():.4f} m, {degrees[chosen].mean():.3f}°"
                    print(f"  {label} relations ({chosen.sum()}): {errors}")


if __name__ == "__main__":
    main()
