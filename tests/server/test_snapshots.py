import tempfile

from floorfix.server.snapshots import scratch_folder


def test_a_killed_servers_snapshot_is_cleared_and_a_running_ones_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    left = tmp_path / "floorfix-server-killed" / "1.site"
    left.parent.mkdir()
    left.touch()
    with scratch_folder() as running:
        (running / "1.site").touch()
        with scratch_folder():
            assert (running / "1.site").exists() and not left.parent.exists()
    assert not any(tmp_path.iterdir())
