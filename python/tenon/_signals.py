"""Signals, and the connections of Python's callables to them."""

import contextlib
import inspect
import types
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self

from . import _native
from ._errors import Code, make_error, name_of_callable
from ._members import MemberInfo, MemberKind, member_of, result_shape, typed_arguments
from ._shapes import Kind, parse_shape
from ._state import RuntimeState, report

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

    def __init__(self, emitter: object, name: str) -> None:
        self._emitter = emitter
        self._signal = name
        self._name = f"{_native.object_type_name(emitter)}.{name}"

    def _member(self) -> MemberInfo:
        """Describes the signal as it is now, since a reload may have changed it."""
        if member := member_of(self._emitter, self._signal, MemberKind.SIGNAL):
            return member
        raise make_error(Code.NOT_FOUND, f"there is no signal {self._name} any more")

    def connect(
        self,
        handler: Callable[P, object] | Callable[..., object],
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
        is_async = inspect.iscoroutinefunction(handler)
        scheduler = Scheduler(handler, state) if is_async else None
        # A method of another Tenon object is connected by name, so emissions bypass Python.
        target, method = _native.unbind_method(handler) or (
            self._function(handler, scheduler),
            None,
        )
        flags = _AFTER if after else 0
        handle = _native.object_connect(
            self._emitter, self._signal, detail, flags, target, method, queue
        )
        if method is None:
            state.remember_connection(handle)
        if scheduler:
            scheduler.connection = handle
        return Connection(handle)

    def emit(self, *arguments: object, detail: str | None = None) -> Any:
        """Calls the handlers, and returns their result."""
        member = self._member()
        prepared = typed_arguments(f"cannot emit {self._name}", member, arguments)
        return _native.object_emit(
            self._emitter, self._signal, detail, prepared, result_shape(member)
        )

    def _function(self, handler: Callable[..., object], scheduler: "Scheduler | None") -> object:
        if isinstance(handler, _native.Reference):
            return handler
        context = f"cannot connect {name_of_callable(handler)} to {self._name}"
        if not callable(handler):
            raise make_error(Code.WRONG_TYPE, f"{context}: it is not callable")
        call = self._member()._shape
        count = _count_arguments(handler, len(call.parts) - 1)
        if count is None:
            raise make_error(Code.WRONG_TYPE, f"{context}: it cannot take the arguments of {call}")
        if scheduler and (
            call.parts[0].kind != Kind.VOID or any(each.kind == Kind.BUFFER for each in call.parts)
        ):
            raise make_error(
                Code.WRONG_TYPE,
                f"{context}: the signal needs an answer at once, so it cannot be async",
            )
        result, *arguments = (_native.shape_text(each.id) for each in call.parts[: count + 1])
        return _native.function_of(
            scheduler or handler, parse_shape(f"{result}({','.join(arguments)})").id
        )

    def __repr__(self) -> str:
        return f"<tenon.Signal {self._name}: {self._member()._shape}>"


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


class Scheduler:
    """Runs an `async def` handler as a task of the current loop, until that loop is closed."""

    def __init__(self, handler: Callable[..., Any], state: RuntimeState) -> None:
        import asyncio

        try:
            self.loop = asyncio.get_running_loop()
        except RuntimeError:
            raise make_error(
                Code.WRONG_STATE, "an async handler needs a running asyncio loop"
            ) from None
        self.handler = handler
        self.state = weakref.ref(state)
        self.connection: _native.Handle | None = None
        self.tasks: set[asyncio.Task[None]] = set()  # The loop holds its tasks only weakly.

    def __call__(self, *arguments: object) -> None:
        try:
            self.loop.call_soon_threadsafe(self._start, arguments)
        except RuntimeError:
            if self.connection:
                _native.connection_disconnect(self.connection)

    def _start(self, arguments: tuple[object, ...]) -> None:
        task = self.loop.create_task(self._run(arguments))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def _run(self, arguments: tuple[object, ...]) -> None:
        try:
            await self.handler(*arguments)
        except Exception as error:  # noqa: BLE001 - It has no caller.
            report(self.state(), error, f"the handler {name_of_callable(self.handler)} has failed")
