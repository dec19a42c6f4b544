"""python -m benchmarks [NAME...]: all of the benchmarks, or some. Each runs in a process of its own."""

import subprocess
import sys

NAMES = ("speed", "http", "slam", "files", "accuracy", "fusion", "published", "scale")

for name in sys.argv[1:] or NAMES:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
