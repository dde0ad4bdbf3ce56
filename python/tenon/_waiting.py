"""Timeouts, and waits that Ctrl-C can interrupt."""

import math
import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeAlias

Timeout: TypeAlias = float | timedelta | None

_FOREVER = 2**63 - 1
_SHORTEST_SLICE_NS = 50_000
_LONGEST_SLICE_NS = 20_000_000


def nanoseconds(timeout: Timeout, default: int = _FOREVER) -> int:
    """Converts a timeout for the C API, in which zero may stand for a default."""
    if timeout is None:
        return default
    seconds = timeout.total_seconds() if isinstance(timeout, timedelta) else timeout
    if math.isnan(seconds):
        raise ValueError("the timeout is not a number")
    return int(min(max(seconds * 1e9, 1), _FOREVER))


def wait_in_slices(
    wait: Callable[[int], bool], timeout: Timeout, meanwhile: Callable[[], bool] = bool
) -> bool:
    """Calls `wait` with short timeouts until it returns true, so that signal handlers can run.

    `meanwhile` runs between the calls, and returns true if it had work, which shortens the next one.
    Returns false if the time runs out.
    """
    deadline = time.monotonic_ns() + nanoseconds(timeout)
    length = _SHORTEST_SLICE_NS
    while not wait(min(length, deadline - time.monotonic_ns())):
        had_work = meanwhile()
        if time.monotonic_ns() >= deadline:
            return had_work and wait(0)
        length = _SHORTEST_SLICE_NS if had_work else min(2 * length, _LONGEST_SLICE_NS)
    return True
