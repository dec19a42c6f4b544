"""One thread for matrix products while photos are worked on side by side."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock, _limit, _controller = threading.Lock(), ExitStack(), cache(ThreadpoolController)
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[bool]:
    """The setting belongs to the whole process, so the first to enter makes it and the last undoes it.

    Yields whether this caller is the only one.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
        alone = _users == 1
    try:
        yield alone
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
