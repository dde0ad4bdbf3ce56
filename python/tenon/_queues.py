"""Queues and futures, and their place in asyncio's loop."""

import contextlib
import functools
import sys
import threading
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _native
from ._errors import Code, Error, make_error
from ._objects import Object
from ._shapes import parse_shape
from ._state import Attachment, RuntimeState
from ._types import built_in_bases
from ._waiting import Timeout, wait_in_slices

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

T = TypeVar("T")


class _Waiters(threading.local):
    """Has the queues whose tasks are waiting, through sync(), for the task that this thread runs."""

    queues: tuple["Queue", ...] = ()


_waiters = _Waiters()


class Queue(Object):
    """Runs tasks: one at a time if it is serial, and otherwise several at once."""

    __slots__ = ()

    def submit(
        self, function: Callable[..., T], /, *arguments: object, returns: str | None = None
    ) -> "Future[T]":
        """Calls `function` later, on the queue.

        Its result stays in Python, unless `returns` gives a signature by which C++ can read it.
        """
        return self._submit(function, arguments, returns, ())

    def _submit(
        self,
        function: Callable[..., T],
        arguments: tuple[object, ...],
        returns: str | None,
        waiters: tuple["Queue", ...],
    ) -> "Future[T]":
        results: list[object] = []

        @functools.wraps(function)
        def run() -> object:
            outer, _waiters.queues = _waiters.queues, (*waiters, self)
            try:
                result = function(*arguments)
            finally:
                _waiters.queues = outer
            if returns is None:
                results.append(result)
            return result

        call = parse_shape(f"{returns or 'void'}()")
        future = _native.queue_submit(self, _native.function_of(run, call.id))
        future._expect(self, call.parts[0].id, results if returns is None else None)
        return future  # type: ignore[no-any-return]

    def sync(self, function: Callable[..., T], /, *arguments: object) -> T:
        """Calls `function` on the queue, waits for it, and returns its result."""
        _refuse_deadlock(self)  # result() would refuse too, but the function would then still run.
        return self._submit(function, arguments, None, _waiters.queues).result()

    def is_current(self) -> bool:
        """Returns true if the calling code is a task of this queue."""
        return _native.queue_is_current(self)

    def drain(self, timeout: Timeout = 0) -> bool:
        """Runs the main queue's pending tasks, after waiting up to `timeout` for one to come.

        Returns true if there were any.
        """
        _native.queue_descriptor(self)  # This refuses any queue but the main one.
        state = type(self)._state
        state.draining_thread = threading.get_ident()
        if state.attachment and state.attachment.thread != state.draining_thread:
            state.leave_loop()
        return wait_in_slices(lambda span: _native.queue_drain(self, span), timeout)

    def attach(self, loop: "AbstractEventLoop | None" = None) -> None:
        """Has an asyncio loop run the main queue's tasks from now on. Call this on its thread."""
        import asyncio

        state, loop = type(self)._state, loop or asyncio.get_running_loop()
        attachment = Attachment(loop, threading.get_ident(), _native.queue_descriptor(self))
        if state.attachment != attachment:
            state.leave_loop()
            state.attachment = attachment
            loop.add_reader(attachment.descriptor, _drain_unless_busy, self)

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
    is_busy = queue in _waiters.queues or _native.queue_is_current(queue)
    if is_busy and "concurrent" not in _native.dispatch_kind(queue):
        raise make_error(
            Code.WRONG_STATE, f"a task of {queue!r} cannot wait for a later task of that queue"
        )


def attach_to_running_loop(state: RuntimeState) -> None:
    """Attaches the main queue to this thread's running loop, unless another thread is running it."""
    asyncio, this_thread, attached = (
        sys.modules.get("asyncio"),
        threading.get_ident(),
        state.attachment,
    )
    is_free = state.draining_thread is None and not (attached and attached.loop.is_running())
    if asyncio and state.is_open and (is_free or state.main_thread() == this_thread):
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

        def run_main_queue() -> bool:
            is_its_thread = state.is_open and state.main_thread() == threading.get_ident()
            return is_its_thread and _drain_unless_busy(state.main_queue())

        if not wait_in_slices(lambda span: _native.group_wait(self, span), timeout, run_main_queue):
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
