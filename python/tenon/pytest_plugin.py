"""The fixture `tenon_runtime`, which pytest finds by itself once the package is installed."""

import contextlib
import time
from collections.abc import Iterator

import pytest

from . import _native
from ._queues import Queue
from ._runtime import Runtime

_PATIENCE = 2.0  # This is how many seconds a test's remaining tasks get.


class _TestRuntime(Runtime):
    def __init__(self) -> None:
        super().__init__()
        self._queues: list[Queue] = []

    def queue(self, label: str = "", *, concurrent: bool = False) -> Queue:
        self._queues.append(super().queue(label, concurrent=concurrent))
        return self._queues[-1]

    def _finish_tasks(self) -> None:
        """Runs what the test has left on its queues, so that those tasks' errors are not lost."""
        deadline = time.monotonic() + _PATIENCE
        quiet_rounds = 0  # A task may leave more work on a queue that this round has passed.
        while quiet_rounds < 2 and time.monotonic() < deadline:
            for each in (*self._queues, self.global_queue):
                with contextlib.suppress(TimeoutError):
                    each.submit(int).result(deadline - time.monotonic())
            # On a concurrent queue, earlier tasks have now begun, but may still be running.
            is_busy = _native.has_foreign_callbacks()
            is_busy |= self.main_queue.drain(0.001)
            quiet_rounds = 0 if is_busy else quiet_rounds + 1


@pytest.fixture
def tenon_runtime() -> Iterator[Runtime]:
    """A fresh runtime for each test. An error that has no caller, such as a handler's, fails it."""
    errors: list[BaseException] = []
    with _TestRuntime() as runtime:
        runtime.set_error_handler(errors.append)
        yield runtime
        if runtime._state.is_open:
            runtime._finish_tasks()
    if errors:
        raise (
            errors[0] if len(errors) == 1 else BaseExceptionGroup("errors without a caller", errors)
        )
