"""What Python keeps for each runtime, and the closing of runtimes."""

import atexit
import functools
import logging
import os
import threading
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _native
from ._errors import Error, make_error
from ._shapes import parse_shape

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

ErrorHandler: TypeAlias = Callable[[BaseException], object]


class Attachment(NamedTuple):
    """The asyncio loop that runs the main queue, and the descriptor that it watches for that."""

    loop: "AbstractEventLoop"
    thread: int
    descriptor: int


def _report(owner: "weakref.ref[RuntimeState]", code: int, message: str) -> None:
    """Receives the errors that have no caller. Tenon holds this, so it must not hold the runtime."""
    exception, is_raised_anyway = _native.reported_exception(message)
    if not is_raised_anyway:
        report(owner(), exception or make_error(code, message), message)


def report(state: "RuntimeState | None", exception: BaseException, message: str) -> None:
    if state and state.error_handler:
        state.error_handler(exception)
    else:
        details = exception if exception.__traceback__ else None
        logging.getLogger("tenon").error("%s", message, exc_info=details)


class RuntimeState:
    """The class of each object refers to this, so a runtime stays open while its objects are used."""

    def __init__(self, handle: _native.Handle, owns_runtime: bool) -> None:
        self.handle = handle
        self.is_open = owns_runtime
        self.classes: dict[int | str, Any] = {}
        self.python_classes: dict[int, type] = {}
        # Has the names in each plugin's module, with the revision that they are from.
        self.definitions: dict[str, tuple[int, dict[str, Any]]] = {}
        self.error_handler: ErrorHandler | None = None
        # Has a function that closes each watch and each server.
        self.closers: dict[object, Callable[[], None]] = {}
        self.queues: dict[str, Any] = {}
        self.creating_thread = threading.get_ident()
        self.draining_thread: int | None = None  # The thread that has last called drain().
        self.attachment: Attachment | None = None
        self._connections: list[_native.Handle] = []
        self._connections_limit = 0
        self._lock = threading.RLock()
        _states[int(handle)] = self
        if owns_runtime:
            receive = functools.partial(_report, weakref.ref(self))
            reporter = _native.function_of(receive, parse_shape("void(u32,str)").id)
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

    def main_thread(self) -> int:
        """Returns the thread that is expected to run the main queue."""
        attached = self.attachment
        if attached and attached.loop.is_running():
            return attached.thread
        return self.draining_thread or self.creating_thread

    def leave_loop(self) -> None:
        attached, self.attachment = self.attachment, None
        if attached is None or attached.loop.is_closed():
            return
        loop, thread, descriptor = attached
        if threading.get_ident() == thread:
            loop.remove_reader(descriptor)
        else:
            # The descriptor lasts as long as the queue, which the call holds meanwhile.
            loop.call_soon_threadsafe(lambda _: loop.remove_reader(descriptor), self.main_queue())

    def close(self) -> None:
        """Closes the runtime, and disconnects Python's handlers, which often hold their emitters."""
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
        self.error_handler = None

    def __del__(self) -> None:
        self.close()


_states: weakref.WeakValueDictionary[int, RuntimeState] = weakref.WeakValueDictionary()


def state_of_type(handle: _native.Handle) -> RuntimeState:
    """Returns the state of the type's runtime, or makes one if Python no longer has that runtime."""
    runtime = _native.type_runtime(handle)
    return _states.get(int(runtime)) or RuntimeState(runtime, owns_runtime=False)


def _exit() -> None:
    # Only daemon threads are left, and their calls now fail through no fault of theirs.
    earlier = threading.excepthook
    threading.excepthook = lambda raised: isinstance(raised.exc_value, Error) or earlier(raised)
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
