"""A real Ray cluster of two nodes on this machine."""

import os
import socket
import subprocess
import sys
import time

import psutil
import pytest

from floorfix.core.survey import Survey
from floorfix.survey.write import append


@pytest.fixture(scope="module")
def cluster():
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # keeps Ray on loopback, on any system
    from ray.cluster_utils import Cluster

    nodes = Cluster()
    for head in True, False:
        dashboard = {"include_dashboard": False} if head else {}
        nodes.add_node(num_cpus=1, object_store_memory=200 << 20, node_ip_address="127.0.0.1", **dashboard)
    yield nodes
    nodes.shutdown()


def floorfix(cache, *arguments):
    command = [sys.executable, "-m", "floorfix", *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | {"FLOORFIX_CACHE": str(cache)}, stdout=subprocess.PIPE)


def busy_worker():
    return next((p for p in psutil.Process().children(True) if "ray::_work" in " ".join(p.cmdline())), None)


def test_a_cluster_that_loses_a_worker_gives_the_same_site_and_fixes(cluster, office, cli, tmp_path):
    append(tmp_path / "survey", Survey(office.survey.captures[:25]))
    assert cli("build", tmp_path / "survey", "-o", tmp_path / "local.site").code == 0
    cache, spread = tmp_path / "cache", ["--ray", cluster.address]
    with floorfix(cache, "build", tmp_path / "survey", "-o", tmp_path / "ray.site", *spread) as building:
        while not (len(list(cache.glob("features/*/*/[!.]*"))) > 10 and (worker := busy_worker())):
            assert building.poll() is None
            time.sleep(0.01)
        worker.kill()
    assert building.returncode == 0
    assert (tmp_path / "ray.site").read_bytes() == (tmp_path / "local.site").read_bytes()

    append(tmp_path / "queries", Survey(office.queries))
    next((tmp_path / "queries").rglob("*.jpg")).write_bytes(b"no longer a photo")
    batch = "locate", tmp_path / "ray.site", "--batch", tmp_path / "queries", "--json"
    assert floorfix(cache, *batch, *spread).communicate()[0].decode().strip() == cli(*batch).out.strip()


def test_a_cluster_that_cannot_be_reached_is_named(cli, office):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"127.0.0.1:{closed.getsockname()[1]}"
    for given, cause in (address, "refused"), ("nonsense", "not HOST:PORT"):
        run = cli("locate", office.path, "--batch", office.samples, "--json", "--ray", given)
        assert run.code and f"the Ray cluster at {given} cannot be reached" in run.err and cause in run.err
