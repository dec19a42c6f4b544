"""A small HTTP load generator. It shares the cores with the server, so it does as little as it can."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import httpx

MOST_CONNECTIONS = 240  # macOS allows a process 256 files


def raw(method: str, path: str, **body: object) -> bytes:
    request = httpx.Request(method, f"http://localhost{path}", **body)
    headers = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\n".encode() + request.read()


class Pool:
    """Connections that are kept open, and a count of the answers by status."""

    def __init__(self, port: int) -> None:
        self.port, self.statuses = port, Counter[int]()
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def send(self, request: bytes) -> float:
        """Return the seconds that the answer took."""
        start = time.perf_counter()
        reader, writer = (
            self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self.port)
        )
        try:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
        except (ConnectionError, asyncio.IncompleteReadError):
            writer.close()
            self.statuses[0] += 1
        else:
            self.statuses[int(head[9:12])] += 1
            self._idle.append((reader, writer))
        return time.perf_counter() - start

    def close(self) -> None:
        for _, writer in self._idle:
            writer.close()


async def saturate(port: int, requests: Sequence[bytes], users: int, seconds: float) -> float:
    """Return the answers a second, when each user asks again at once."""
    pool, turns, start = Pool(port), cycle(requests), time.perf_counter()

    async def user() -> None:
        while time.perf_counter() < start + seconds:
            await pool.send(next(turns))

    await asyncio.gather(*(user() for _ in range(users)))
    pool.close()
    assert set(pool.statuses) == {200}, pool.statuses
    return pool.statuses[200] / (time.perf_counter() - start)


async def flood(
    port: int, requests: Sequence[bytes], rate: float, seconds: float
) -> tuple[Counter[int], list[float]]:
    """Ask at a rate, whatever the answers. Return their statuses, and the health checks' seconds."""
    pool, health, turns = Pool(port), Pool(port), cycle(requests)
    start, sent, waiting = time.perf_counter(), 0, set[asyncio.Task[float]]()

    async def watch() -> list[float]:
        check, times = raw("GET", "/health"), []
        while time.perf_counter() < start + seconds:
            times.append(await health.send(check))
            await asyncio.sleep(0.02)
        return times

    watcher = asyncio.create_task(watch())
    while (elapsed := time.perf_counter() - start) < seconds:
        while sent < rate * elapsed and len(waiting) < MOST_CONNECTIONS:
            waiting.add(task := asyncio.create_task(pool.send(next(turns))))
            task.add_done_callback(waiting.discard)
            sent += 1
        await asyncio.sleep(0.002)
    await asyncio.gather(*waiting, watcher)
    pool.close()
    health.close()
    return pool.statuses, watcher.result()
