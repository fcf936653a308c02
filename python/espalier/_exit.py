"""Lets Python end while daemon threads, such as a web server's, are in native code.

Python ends such a thread by unwinding it, which from there aborts the process. So its exit waits
for the calls under way, and no other thread begins one.
"""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

_gate = threading.RLock()
_calls: WeakSet[threading.RLock] = WeakSet()
os.register_at_fork(after_in_child=_calls.clear)


@contextmanager
def before_exit() -> Iterator[None]:
    """Stands around a native call that releases the GIL."""
    call = threading.RLock()
    with call:
        with _gate:
            _calls.add(call)
        yield


@atexit.register
def _wait() -> None:
    _gate.acquire()
    for call in list(_calls):
        call.acquire()
