"""This machine's own WiFi scan. A script stands in for the scanner, since a test machine has no radio."""

import json

import pytest
from server.harness import readings

from floorfix import FloorfixError
from floorfix.formats import scanner as module
from floorfix.formats.scanner import system_scan


def test_locate_scan_equals_the_same_scan_from_a_file(cli, radio, scanner, tmp_path):
    scanner(readings(radio.queries[0]))
    fix = json.loads(cli("locate", radio.path, "--scan", "--json").out)
    assert fix["status"] == "ok"
    assert fix == json.loads(cli("locate", radio.path, "--wifi", tmp_path / "heard.txt", "--json").out)


def test_no_scanner_and_a_silent_one_are_named(cli, radio, scanner, tmp_path, monkeypatch):
    scanner({})
    assert "nmcli heard no access points" in cli("locate", radio.path, "--scan").err
    monkeypatch.setenv("PATH", str(tmp_path))
    run = cli("locate", radio.path, "--scan")
    assert run.code == 1 and "has no WiFi scanner" in run.err


@pytest.mark.usefixtures("scanner")
def test_the_next_scanner_is_tried_when_one_fails(tmp_path, monkeypatch):
    def install(name, script):
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / name).chmod(0o755)

    (tmp_path / "net" / "wlp2s0" / "phy80211").mkdir(parents=True)
    monkeypatch.setattr(module, "INTERFACES", tmp_path / "net")
    install("nmcli", "echo 'NetworkManager is not running' >&2; exit 8")
    install(
        "iw", r'[ "$*" = "dev wlp2s0 scan" ] && printf "BSS 02:11:22:33:44:55(on $2)\n\tsignal: -61.00 dBm\n"'
    )
    assert system_scan().rssi.tolist() == [-61]
    install("iw", "echo 'Operation not permitted' >&2; exit 255")
    with pytest.raises(
        FloorfixError, match="nmcli: NetworkManager is not running; iw: Operation not permitted"
    ):
        system_scan()
