"""Work spread over the cores with threads, for code that spends its time outside the interpreter."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_PREFIX = "floorfix-worker"
_pool = ThreadPoolExecutor(CORES, _PREFIX)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, running a few items ahead. Nested calls run in place, since the cores are then busy."""
    if threading.current_thread().name.startswith(_PREFIX):
        yield from map(work, items)
        return
    ahead: deque[Future[Result]] = deque()
    for item in items:
        ahead.append(_pool.submit(work, item))
        if len(ahead) > 4 * CORES:
            yield ahead.popleft().result()
    while ahead:
        yield ahead.popleft().result()
