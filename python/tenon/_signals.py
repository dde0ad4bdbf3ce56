"""Signals, and the connections of Python's callables to them."""

import contextlib
import functools
import inspect
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self

from . import _native
from ._errors import Code, make_error, name_of_callable
from ._members import Member, result_shape, typed_arguments
from ._shapes import Kind, Shape, parse_shape
from ._state import RuntimeState

if TYPE_CHECKING:
    from ._queues import Queue

P = ParamSpec("P")
_AFTER = 1

_native.hooks["Coroutine"] = types.CoroutineType


class Connection:
    """A connected handler. It stays connected if this is dropped, or until a `with` block ends."""

    def __init__(self, handle: _native.Handle) -> None:
        self._handle = handle

    @property
    def is_connected(self) -> bool:
        return _native.connection_is_connected(self._handle)

    def disconnect(self) -> None:
        _native.connection_disconnect(self._handle)

    @contextlib.contextmanager
    def blocked(self) -> Iterator[None]:
        """Has emissions skip the handler within a `with` block."""
        _native.connection_block(self._handle)
        try:
            yield
        finally:
            _native.connection_unblock(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.disconnect()


class Signal(Generic[P]):
    """A signal of one object."""

    def __init__(self, emitter: object, member: Member) -> None:
        self._emitter = emitter
        self._member = member
        self._name = f"{_native.object_type_name(emitter)}.{member.name}"

    def connect(
        self,
        handler: Callable[P, object] | Callable[[], object],
        *,
        detail: str | None = None,
        queue: "Queue | None" = None,
        after: bool = False,
    ) -> Connection:
        """Has each emission call `handler`, which may leave out trailing arguments.

        It runs on the emitting thread, or later on `queue`. An `async def` handler runs as a task
        of the current asyncio loop. With `detail`, only emissions with that detail call it.
        """
        state: RuntimeState = type(self._emitter)._state  # type: ignore[attr-defined]
        # A method of another Tenon object is connected by name, so emissions bypass Python.
        target, method = _native.unbind_method(handler) or (self._function(handler), None)
        flags = _AFTER if after else 0
        handle = _native.object_connect(
            self._emitter, self._member.name, detail, flags, target, method, queue
        )
        if method is None:
            state.remember_connection(handle)
        return Connection(handle)

    def emit(self, *arguments: object, detail: str | None = None) -> Any:
        """Calls the handlers, and returns their result."""
        prepared = typed_arguments(f"cannot emit {self._name}", self._member, arguments)
        return _native.object_emit(
            self._emitter, self._member.name, detail, prepared, result_shape(self._member)
        )

    def _function(self, handler: Callable[..., object]) -> object:
        if isinstance(handler, _native.Reference):
            return handler
        context = f"cannot connect {name_of_callable(handler)} to {self._name}"
        if not callable(handler):
            raise make_error(Code.WRONG_TYPE, f"{context}: it is not callable")
        call = self._member._shape
        count = _count_arguments(handler, len(call.parts) - 1)
        if count is None:
            raise make_error(Code.WRONG_TYPE, f"{context}: it cannot take the arguments of {call}")
        if inspect.iscoroutinefunction(handler):
            handler = _as_task(handler, call, context)
        result, *arguments = (_native.shape_text(each.id) for each in call.parts[: count + 1])
        return _native.function_of(handler, parse_shape(f"{result}({','.join(arguments)})").id)

    def __repr__(self) -> str:
        return f"<tenon.Signal {self._name}: {self._member._shape}>"


def _count_arguments(handler: Callable[..., object], available: int) -> int | None:
    """Returns the most arguments that the handler takes, or None if it needs more than there are."""
    try:
        signature = inspect.signature(handler, follow_wrapped=False)
    except (TypeError, ValueError):  # Some built-in functions do not say.
        return available
    for count in range(available, -1, -1):
        with contextlib.suppress(TypeError):
            signature.bind(*range(count))
            return count
    return None


def _as_task(handler: Callable[..., Any], call: Shape, context: str) -> Callable[..., None]:
    import asyncio

    if call.parts[0].kind != Kind.VOID or any(each.kind == Kind.BUFFER for each in call.parts):
        raise make_error(
            Code.WRONG_TYPE, f"{context}: the signal needs an answer at once, so it cannot be async"
        )
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        raise make_error(
            Code.WRONG_STATE, f"{context}: an async handler needs a running asyncio loop"
        ) from None
    tasks: set[asyncio.Task[object]] = set()  # The loop holds its tasks only weakly.

    def start(*arguments: object) -> None:
        task = loop.create_task(handler(*arguments))
        tasks.add(task)
        task.add_done_callback(tasks.discard)

    @functools.wraps(handler)
    def schedule(*arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has been closed.
            loop.call_soon_threadsafe(start, *arguments)

    return schedule
