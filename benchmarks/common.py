"""What the benchmarks share: the data's place, timing side by side, and one way to print a ratio."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import psutil

DATA = Path(os.environ.get("FLOORFIX_DATA") or Path(__file__).parents[2] / "shared" / "data")
FLOORFIX = sys.executable, "-m", "floorfix"


def seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def side_by_side(
    ours: Callable[[Any], Any], peer: Callable[[Any], Any], inputs: Sequence[Any], rounds: int = 4
) -> tuple[float, float]:
    """Return each side's median seconds. They take turns, so that a busy moment slows both."""
    times: tuple[list[float], list[float]] = [], []
    for turn in range(rounds):
        for work, taken in zip((ours, peer), times):
            taken += [seconds(work, given) for given in inputs[1:][turn::rounds]]
            work(inputs[0])
    return median(times[0]), median(times[1])


def show(work: str, ours: float, peer_name: str, peer: float, target: float) -> None:
    """Print two times in seconds, their ratio, and the ratio aimed at."""
    print(
        f"{work}: {ours * 1000:,.2f} ms; {peer_name}: {peer * 1000:,.2f} ms; "
        f"{peer / ours:.2f}× as fast (target {target:g}×)",
        flush=True,
    )


def run(*command: str | Path) -> tuple[float, float]:
    """Run a command. Return its seconds, and the most megabytes that it had resident."""
    start, peak = time.perf_counter(), 0
    child = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.01)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return time.perf_counter() - start, peak / 1e6
