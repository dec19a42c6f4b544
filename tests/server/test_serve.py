"""The `serve` command in its own process."""

import socket
import ssl
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import psutil
import pytest
import trustme
from server.harness import TOKEN, command, connect, readings, until

from floorfix import build


@pytest.mark.skipif(sys.platform == "win32", reason="reads the workers' memory maps")
def test_workers_share_one_copy_and_outlive_whatever_happens_to_the_file(radio, tmp_path):
    path, scan, done = tmp_path / "live.site", readings(radio.queries[0]), threading.Event()
    path.write_bytes(original := radio.path.read_bytes())
    moved = replace(radio.survey, captures=[replace(each, x=each.x + 1000) for each in radio.survey.captures])
    (scratch := tmp_path / "scratch").mkdir()

    with command(path, "--workers=2", TMPDIR=scratch) as server, connect(server.url) as client:
        client.headers["Connection"] = "close"  # so that both workers get requests
        answers = []

        def load():
            while not done.wait(0.03):
                answers.append(client.post("/v1/locate", json={"wifi": scan}).raise_for_status().json()["x"])

        def mapped():
            children = psutil.Process(server.process.pid).children()
            return [area.path for child in children for area in child.memory_maps() if ".site" in area.path]

        def settles(moved):
            seen = len(answers)
            until(
                lambda: (
                    loader.done()
                    or (len(answers) > seen + 10 and {x > 500 for x in answers[-10:]} == {moved})
                )
            )

        with ThreadPoolExecutor() as pool:
            loader = pool.submit(load)
            try:
                settles(moved=False)
                if sys.platform == "linux":
                    first, second = until(lambda: len(paths := mapped()) == 2 and paths)
                    assert first == second != str(path)
                build(moved, path)
                settles(moved=True)
                with path.open("r+b") as file:
                    file.truncate(100)
                until(lambda: time.sleep(0.2) or "floorfix_site_refused 1.0" in client.get("/metrics").text)
                settles(moved=True)
                path.write_bytes(original)
                settles(moved=False)
            finally:
                done.set()
            loader.result()
        assert (
            f'floorfix_fixes_total{{signals="wifi",status="ok"}} {len(answers)}.0'
            in client.get("/metrics").text
        )
        printed = server.stop()
    assert f"Not loaded: {path}" in printed and "Traceback" not in printed
    assert not any(address in printed for address in scan)
    assert not list(scratch.glob("floorfix*"))


def test_https_with_a_qr_code_that_holds_the_link(radio, tmp_path):
    authority, trust = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    authority.configure_trust(trust)
    with command(radio.path, "--certificate", tmp_path / "server.pem", FLOORFIX_TOKEN=TOKEN) as server:
        assert server.link("Visitors") == f"{server.url}/#token={TOKEN}" and server.url.startswith("https:")
        with connect(server.url, TOKEN, trust) as client:
            assert client.get("/v1/site").json()["name"] == radio.survey.name
    rows = server.banner.partition("Visitors")[0].splitlines()
    light = np.array([[cell in half for cell in row] for row in rows for half in ("█▀", "█▄")], np.uint8)
    picture = np.kron(np.pad(light, 4, constant_values=1), np.full((6, 6), 255, np.uint8))
    assert cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0] == server.link("Visitors")


def test_what_stops_a_server_is_said_plainly(cli, radio, tmp_path):
    (tmp_path / "notes.txt").write_text("not a site")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in (
            ([tmp_path / "none.site"], "no such site file"),
            ([tmp_path / "notes.txt"], "notes.txt: not a site file"),
            ([radio.path, "--port", taken.getsockname()[1]], "cannot listen"),
            ([radio.path, "--certificate", tmp_path / "notes.txt"], "not a PEM certificate"),
            ([radio.path, "--public-url", "find.example.org"], "not an address"),
            ([radio.path, "--survey", tmp_path], "has no captures.csv"),
            ([radio.path, "--survey", tmp_path / "new", "--workers=2"], "one worker"),
        ):
            run = cli("serve", "--port=0", *arguments)
            assert run.code == 1 and cause in run.err
