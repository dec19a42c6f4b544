"""Work spread over the cores with threads, for code that spends its time outside the interpreter."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WAITING = 64  # threads that each wait for a cluster's answer

_PREFIX = "floorfix-worker"
_pool, _waiting_pool = ThreadPoolExecutor(CORES, _PREFIX), ThreadPoolExecutor(WAITING, _PREFIX)


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], *, remote: bool = False
) -> Iterator[Result]:
    """Like `map`, running a few items ahead. Nested calls run in place, since the cores are then busy.

    `remote` work mostly waits for other machines, so much more of it runs at once.
    """
    if threading.current_thread().name.startswith(_PREFIX) or (isinstance(items, Sized) and len(items) == 1):
        yield from map(work, items)
        return
    ahead: deque[Future[Result]] = deque()
    for item in items:
        ahead.append((_waiting_pool if remote else _pool).submit(work, item))
        if len(ahead) > 4 * (WAITING if remote else CORES):
            yield ahead.popleft().result()
    while ahead:
        yield ahead.popleft().result()
