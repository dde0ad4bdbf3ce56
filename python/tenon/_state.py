"""What Python keeps for each runtime, and the closing of runtimes."""

import atexit
import logging
import os
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._errors import make_error
from ._shapes import parse_shape

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

ErrorHandler: TypeAlias = Callable[[BaseException], object]


class ErrorReporter:
    """Receives the errors that have no caller. Tenon holds it, so it must not hold the runtime."""

    def __init__(self) -> None:
        self.handler: ErrorHandler | None = None

    def __call__(self, code: int, message: str) -> None:
        exception = _native.reported_exception(message) or make_error(code, message)
        # The main thread is about to raise a KeyboardInterrupt or a SystemExit again.
        if (
            not isinstance(exception, Exception)
            and threading.current_thread() is threading.main_thread()
        ):
            return
        if self.handler:
            self.handler(exception)
        else:
            has_traceback = exception.__traceback__ is not None
            logging.getLogger("tenon").error(
                "%s", message, exc_info=exception if has_traceback else None
            )


class RuntimeState:
    """The class of each object refers to this, so a runtime stays open while its objects are used."""

    def __init__(self, handle: _native.Handle, owns_runtime: bool) -> None:
        self.handle = handle
        self.is_open = owns_runtime
        self.classes: dict[int | str, Any] = {}
        self.python_classes: dict[int, type] = {}
        self.reporter = ErrorReporter()
        # Has a function that closes each watch, server and connection to a server.
        self.closers: dict[object, Callable[[], None]] = {}
        self.queues: dict[str, Any] = {}
        self.main_thread = threading.get_ident()
        self.loop: tuple[AbstractEventLoop, int] | None = None
        self._connections: list[_native.Handle] = []
        self._connections_limit = 0
        self._lock = threading.RLock()
        _states[int(handle)] = self
        if owns_runtime:
            reporter = _native.function_of(self.reporter, parse_shape("void(u32,str)").id)
            _native.runtime_set_error_handler(handle, reporter)

    def main_queue(self) -> Any:
        if "main" not in self.queues:
            self.queues["main"] = _native.runtime_main_queue(self.handle)
        return self.queues["main"]

    def global_queue(self) -> Any:
        if "global" not in self.queues:
            self.queues["global"] = _native.runtime_global_queue(self.handle, 0)
        return self.queues["global"]

    def remember_connection(self, connection: _native.Handle) -> None:
        with self._lock:
            if len(self._connections) >= self._connections_limit:
                self._connections = list(filter(_native.connection_is_connected, self._connections))
                self._connections_limit = 2 * len(self._connections) + 16
            self._connections.append(connection)

    def leave_loop(self) -> None:
        attached, self.loop = self.loop, None
        if attached and not attached[0].is_closed():
            loop, descriptor = attached
            if threading.get_ident() == self.main_thread:
                loop.remove_reader(descriptor)
            else:
                # The descriptor lasts as long as the queue, which the lambda holds meanwhile.
                loop.call_soon_threadsafe(
                    lambda _: loop.remove_reader(descriptor), self.main_queue()
                )

    def close(self) -> None:
        """A handler often refers to its own emitter, so closing disconnects Python's handlers."""
        if not self.is_open:
            return
        self.is_open = False
        for close in list(self.closers.values()):
            close()
        self.leave_loop()
        _native.runtime_close(self.handle)
        with self._lock:
            connections, self._connections = self._connections, []
        for each in connections:
            _native.connection_disconnect(each)
        self.queues.clear()
        self.python_classes.clear()
        self.reporter.handler = None

    def __del__(self) -> None:
        self.close()


_states: weakref.WeakValueDictionary[int, RuntimeState] = weakref.WeakValueDictionary()


def state_of_type(handle: _native.Handle) -> RuntimeState:
    """An object may outlive its runtime, or belong to one that C++ has made."""
    runtime = _native.type_runtime(handle)
    return _states.get(int(runtime)) or RuntimeState(runtime, owns_runtime=False)


def _exit() -> None:
    try:
        for state in reversed(list(_states.values())):
            state.close()
    finally:
        _native.exit_python()


def _note_main_thread() -> None:
    _native.set_main_thread(threading.main_thread().ident or 0)


atexit.register(_exit)
_note_main_thread()
os.register_at_fork(after_in_child=_note_main_thread)
