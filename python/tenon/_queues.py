"""Queues and futures, and their place in asyncio's loop."""

import contextlib
import functools
import sys
import threading
import time
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _native
from ._errors import Code, Error, make_error
from ._objects import Object
from ._shapes import parse_shape
from ._state import RuntimeState
from ._times import Timeout, nanoseconds
from ._types import built_in_bases

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

T = TypeVar("T")

# A wait returns to Python this often, so that Ctrl-C can interrupt it.
_LONGEST_SLICE_NS = 20_000_000
_SHORTEST_SLICE_NS = 50_000


class Queue(Object):
    """Runs tasks: one at a time if it is serial, and otherwise several at once."""

    __slots__ = ()

    def submit(
        self, function: Callable[..., T], /, *arguments: object, returns: str | None = None
    ) -> "Future[T]":
        """Calls `function` later, on the queue.

        Its result stays in Python, unless `returns` gives a signature by which C++ can read it.
        """
        results: list[object] = []

        @functools.wraps(function)
        def run() -> object:
            result = function(*arguments)
            if returns is None:
                results.append(result)
            return result

        call = parse_shape(f"{returns or 'void'}()")
        future = _native.queue_submit(self, _native.function_of(run, call.id))
        future._expect(self, call.parts[0].id, results if returns is None else None)
        return future  # type: ignore[no-any-return]

    def sync(self, function: Callable[..., T], /, *arguments: object) -> T:
        """Calls `function` on the queue, waits for it, and returns its result."""
        _refuse_deadlock(self)
        return self.submit(function, *arguments).result()

    def is_current(self) -> bool:
        """Returns true if the calling code is a task of this queue."""
        return _native.queue_is_current(self)

    def drain(self, timeout: Timeout = 0) -> bool:
        """Runs the main queue's pending tasks, after waiting up to `timeout` for one to come.

        Returns true if there were any.
        """
        deadline = time.monotonic_ns() + nanoseconds(timeout)
        type(self)._state.main_thread = threading.get_ident()
        while not _native.queue_drain(self, min(deadline - time.monotonic_ns(), _LONGEST_SLICE_NS)):
            if time.monotonic_ns() >= deadline:
                return False
        return True

    def attach(self, loop: "AbstractEventLoop | None" = None) -> None:
        """Has an asyncio loop run the main queue's tasks from now on. Call this on its thread."""
        import asyncio

        state, loop = type(self)._state, loop or asyncio.get_running_loop()
        descriptor = _native.queue_descriptor(self)
        if state.loop != (loop, descriptor):
            state.leave_loop()
            state.main_thread, state.loop = threading.get_ident(), (loop, descriptor)
            loop.add_reader(descriptor, _drain_unless_busy, self)

    def __repr__(self) -> str:
        label = _native.object_get(self, "label", 0)
        return f"<tenon.Queue {label!r}, a {_native.dispatch_kind(self)}>"


def _drain_unless_busy(queue: Queue) -> bool:
    try:
        return _native.queue_drain(queue, 0)
    except Error as error:
        if error.code != Code.WRONG_STATE:
            raise
        return False


def _refuse_deadlock(queue: Queue) -> None:
    if _native.queue_is_current(queue) and "concurrent" not in _native.dispatch_kind(queue):
        raise make_error(
            Code.WRONG_STATE, f"a task of {queue!r} cannot wait for a later task of that queue"
        )


def attach_to_running_loop(state: RuntimeState) -> None:
    """Attaches the main queue to this thread's running loop, if it is the queue's thread."""
    asyncio = sys.modules.get("asyncio")
    if asyncio and state.is_open and state.main_thread == threading.get_ident():
        with contextlib.suppress(RuntimeError):  # No loop is running.
            state.main_queue().attach(asyncio.get_running_loop())


class Future(Object, Generic[T]):
    """The result of work on a queue. It can be awaited."""

    __slots__ = ("_exception", "_queue", "_results", "_shape")

    # Tenon gives a Python exception back only once, so only one thread at a time may ask.
    _lock = threading.RLock()

    def _expect(self, queue: Queue, shape: int, results: list[Any] | None) -> None:
        self._queue, self._shape, self._results = queue, shape, results

    def done(self) -> bool:
        return _native.group_wait(self, 0)

    def result(self, timeout: Timeout = None) -> T:
        """Waits for the work, and returns its result or raises its exception.

        The main queue's thread runs that queue's tasks meanwhile, since the work may need them.
        """
        if not self.done():
            self._wait(timeout)
        with self._lock:
            if (exception := getattr(self, "_exception", None)) is not None:
                raise exception
            try:
                result = _native.future_get(self, getattr(self, "_shape", 0))
            except BaseException as error:
                self._exception = error
                raise
        results = getattr(self, "_results", None)
        return results[0] if results else result  # type: ignore[no-any-return]

    def _wait(self, timeout: Timeout) -> None:
        if timeout is None and (queue := getattr(self, "_queue", None)) is not None:
            _refuse_deadlock(queue)
        state = type(self)._state
        deadline = time.monotonic_ns() + nanoseconds(timeout)
        wait = _SHORTEST_SLICE_NS
        while not _native.group_wait(self, min(wait, deadline - time.monotonic_ns())):
            runs_main_queue = state.is_open and state.main_thread == threading.get_ident()
            has_run_tasks = runs_main_queue and _drain_unless_busy(state.main_queue())
            wait = _SHORTEST_SLICE_NS if has_run_tasks else min(2 * wait, _LONGEST_SLICE_NS)
            if time.monotonic_ns() >= deadline and not self.done():
                raise make_error(Code.TIMED_OUT, "the future is not ready in time")

    def __await__(self) -> Generator[Any, None, T]:
        import asyncio

        if not self.done():
            state, loop, ready = type(self)._state, asyncio.get_running_loop(), asyncio.Event()
            attach_to_running_loop(state)

            def wake() -> None:
                with contextlib.suppress(RuntimeError):  # The loop has been closed.
                    loop.call_soon_threadsafe(ready.set)

            function = _native.function_of(wake, parse_shape("void()").id)
            _native.group_notify(self, state.global_queue(), function)
            yield from ready.wait().__await__()
        return self.result()

    def __repr__(self) -> str:
        return f"<tenon.Future, {'done' if self.done() else 'pending'}>"


built_in_bases.update({"tenon.Queue": Queue, "tenon.Future": Future})
