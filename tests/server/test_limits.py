import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager

import pytest
from PIL import Image
from server.harness import parts, readings, until

from floorfix.server import limits

FORM = "multipart/form-data; boundary=b"


@contextmanager
def begun(client, kind, length, sent=b""):
    """Start a request without finishing its body, and yield what reads the status."""
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=60) as connection:
        head = (
            f"POST /v1/locate HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\nContent-Length: {length}"
        )
        connection.sendall(f"{head}\r\n\r\n".encode() + sent)
        yield lambda: int(connection.recv(100).split()[1])


@pytest.mark.parametrize(("kind", "length"), [("application/json", 1_000_001), (FORM, 48_000_001)])
def test_a_large_body_is_refused_before_it_is_sent(radio_client, kind, length):
    with begun(radio_client, kind, length) as status:
        assert status() == 413


def test_a_body_of_unstated_size_is_cut_off(radio_client):
    assert radio_client.post("/v1/locate", content=(b" " * 100_000 for _ in range(12))).status_code == 413


def test_a_stalled_upload_is_given_up(radio_client, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_SECONDS", 0.1)
    with begun(radio_client, "application/json", 100, b"{") as status:
        assert status() == 408


def test_uploads_cannot_fill_the_memory_or_shut_scans_out(radio_client, radio, monkeypatch):
    monkeypatch.setattr(limits, "MAX_HELD", 20_000)
    with begun(radio_client, "application/json", 31_000, b" " * 30_000):
        until(lambda: radio_client.post("/v1/locate", files=parts([bytes(40_000)])).status_code == 429)
        assert radio_client.post("/v1/locate", json={"wifi": readings(radio.queries[0])}).status_code == 200
    monkeypatch.setattr(limits, "MAX_HELD", 50_000)
    until(lambda: radio_client.post("/v1/locate", files=parts([bytes(40_000)])).status_code == 200)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_photos_or_pixels(office_client, office):
    Image.new("1", (12_000, 11_000)).save(huge := io.BytesIO(), "PNG")
    for photos, cause in (
        (office.queries[0].photos[:1] * 9, "limit of 8"),
        ([huge.getvalue()], "megapixels"),
    ):
        answer = office_client.post("/v1/locate", files=parts(photos))
        assert answer.status_code == 422 and cause in answer.json()["detail"]


def test_a_full_photo_queue_refuses_photos_and_nothing_else(radio_client, radio, monkeypatch):
    release, believe = threading.Event(), type(radio.site).believe
    monkeypatch.setattr(radio_client.service, "photos", limits.Lane(capacity=3, threads=1))
    monkeypatch.setattr(
        type(radio.site),
        "believe",
        lambda site, query: (query.photos and release.wait(60), believe(site, query))[1],
    )
    with ThreadPoolExecutor(8) as pool:
        sent = as_completed(
            [pool.submit(radio_client.post, "/v1/locate", files=parts([b"x"])) for _ in range(8)]
        )
        refused = [next(sent).result() for _ in range(5)]
        assert {(each.status_code, each.headers["Retry-After"]) for each in refused} == {(429, "1")}
        assert radio_client.get("/health").status_code == 200
        assert radio_client.post("/v1/locate", json={"wifi": readings(radio.queries[0])}).status_code == 200
        release.set()
        assert [each.result().status_code for each in sent] == [200] * 3
