"""How much one worker takes on. The rest is refused at once, so memory and waits stay bounded."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from fastapi import HTTPException, Request
from starlette.types import Message, Receive

Result = TypeVar("Result")

MAX_FORM = 48_000_000  # bytes in a request with files: eight full-size phone photos
MAX_JSON = 1_000_000  # bytes in any other request
MAX_HELD = 4 * MAX_FORM  # bytes of all the requests in hand
MAX_READINGS = 2000  # in a scan; a busy mall gives a few hundred
SMALL = 32_000  # bytes: a scan's request is let in even while uploads fill the room
TURN_SECONDS = 0.01  # of queued work, before the event loop sees to new requests and health checks
UPLOAD_SECONDS = 120  # for a whole body to arrive, so that a stalled one gives its memory back


def busy() -> HTTPException:
    return HTTPException(429, "the server is busy; try again in a moment", {"Retry-After": "1"})


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


class Lane:
    """A short queue for one kind of work. Slow work cannot hold up quick work in another lane.

    Without threads, jobs run in the event loop itself. That suits work of a millisecond, which costs less
    than passing the GIL to a thread and back.
    """

    def __init__(self, capacity: int, threads: int = 0) -> None:
        self._room = capacity
        self._pool = ThreadPoolExecutor(threads) if threads else None
        self._jobs: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()

    def check(self) -> None:
        if not self._room:
            raise busy()

    async def run(self, work: Callable[[], Result]) -> Result:
        self.check()
        self._room -= 1
        loop = asyncio.get_running_loop()
        try:
            if self._pool:
                return await loop.run_in_executor(self._pool, work)
            if not self._jobs:
                loop.call_soon(self._take_turn)
            self._jobs.append((work, answer := loop.create_future()))
            return await answer
        finally:
            self._room += 1

    def _take_turn(self) -> None:
        end = time.perf_counter() + TURN_SECONDS
        while self._jobs and time.perf_counter() < end:
            work, answer = self._jobs.popleft()
            if not answer.cancelled():
                try:
                    answer.set_result(work())
                except Exception as error:
                    answer.set_exception(error)
        if self._jobs:
            asyncio.get_running_loop().call_soon(self._take_turn)


class Intake:
    """Counts the bytes of request bodies as they arrive. A slow sender takes up only what it has sent."""

    def __init__(self) -> None:
        self._held = 0

    @contextmanager
    def metered(self, request: Request) -> Iterator[Receive]:
        limit, received = MAX_FORM if is_form(request) else MAX_JSON, 0
        deadline = asyncio.get_running_loop().time() + UPLOAD_SECONDS

        def check(size: int) -> None:
            if size > limit:
                raise HTTPException(413, f"the request is over the limit of {limit // 10**6} MB")
            if size > SMALL and self._held > MAX_HELD:
                raise busy()

        async def receive() -> Message:
            nonlocal received
            try:
                async with asyncio.timeout_at(deadline):
                    message = await request.receive()
            except TimeoutError:
                late = f"the request took over {UPLOAD_SECONDS} s to arrive"
                raise HTTPException(408, late, {"Connection": "close"}) from None
            received += (size := len(message.get("body", b"")))
            self._held += size
            check(received)
            return message

        check(int(request.headers.get("content-length", 0)))
        try:
            yield receive
        finally:
            self._held -= received
