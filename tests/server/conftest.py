import os
import shutil
import sys

import pytest
from server.harness import thread

from floorfix.server.options import Options

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def radio_client(radio):
    with thread(Options(radio.path)) as client:
        yield client


@pytest.fixture(scope="module")
def office_client(office):
    with thread(Options(office.path, samples=office.samples)) as client:
        yield client


@pytest.fixture
def scanner(tmp_path, monkeypatch):
    """Put an `nmcli` first on the PATH. The fixture's value sets what it hears."""
    if sys.platform == "win32":
        pytest.skip("the stand-in scanner is a shell script")
    program, heard = tmp_path / "bin" / "nmcli", tmp_path / "heard.txt"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\ncat '{heard}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")

    def hear(readings):
        percent = {
            address.replace(":", "\\:"): round((rssi + 100) / 0.6) for address, rssi in readings.items()
        }
        heard.write_text(
            "".join(f"{key}:Office:2412 MHz:{min(max(value, 0), 100)}\n" for key, value in percent.items())
        )

    return hear


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def phone(browser, tmp_path):
    """A phone's tab. It fails the test on a script error, or a request to any other server."""
    from playwright.sync_api import expect

    expect.set_options(timeout=120_000)
    context = browser.new_context(viewport={"width": 390, "height": 750}, is_mobile=True, has_touch=True)
    page, faults = context.new_page(), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request",
        lambda sent: "//127.0.0.1:" in sent.url or sent.url.startswith("data:") or faults.append(sent.url),
    )
    page.look = lambda name: page.screenshot(path=tmp_path / f"{name}.png")
    yield page
    context.close()
    assert not faults
