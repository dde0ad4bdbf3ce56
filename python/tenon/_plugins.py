"""Plugins, and what their reloads and unloads report."""

import dataclasses
import enum
import inspect
import os
import types
from collections.abc import Callable, Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from . import _native
from ._errors import Error, make_error
from ._namespace import name_definitions
from ._queues import Queue
from ._shapes import Shape, parse_shape
from ._signals import Scheduler
from ._state import RuntimeState
from ._types import Type, class_named, class_of_type, members_of_class
from ._values import class_of_shape
from ._waiting import Timeout, nanoseconds, wait_in_slices

T = TypeVar("T")
FilePath: TypeAlias = str | os.PathLike[str]


def file_name(path: FilePath | None) -> str | None:
    return None if path is None else os.fsdecode(path)


def _listed(item: Callable[[int], T | None]) -> Iterator[Any]:
    return takewhile(lambda each: each is not None, map(item, count()))


class HolderKind(enum.IntEnum):
    """The kinds of thing that keep a plugin mapped, as in `tn_holder_kind` of the C API."""

    LOAD = 1
    OBJECT = 2
    FUNCTION = 3
    BOXED = 4
    CALL = 5
    LINKER = 6
    CLASS = 7
    TYPE = 8
    TASK = 9
    SOURCE = 10
    THREAD = 11
    PLUGIN = 12
    HELPER = 13
    SHUTDOWN = 14
    DEFAULT_TABLE = 15


@dataclasses.dataclass(frozen=True)
class Holder:
    """Something that keeps one version of a plugin's code mapped."""

    kind: HolderKind
    version: str
    what: str
    count: int
    text: str

    def __str__(self) -> str:
        return self.text


@dataclasses.dataclass(frozen=True)
class Report:
    """What a reload or an unload did, or what keeps a plugin mapped. Times are in seconds."""

    text: str
    unmapped: bool
    holders: list[Holder]
    moved_by_type: dict[str, int]
    changes: list[str]
    waited: float
    pause: float
    longest_pause: float

    @property
    def moved(self) -> int:
        """The number of objects that moved to the new code."""
        return sum(self.moved_by_type.values())

    def __str__(self) -> str:
        return self.text


def read_report(handle: _native.Handle) -> Report:
    moved = (_native.report_moved_by_type(handle, i) for i in count())
    holders = _listed(lambda i: _native.report_holder(handle, i))
    return Report(
        text=_native.report_text(handle),
        unmapped=_native.report_unmapped(handle),
        holders=[Holder(HolderKind(each[0]), *each[1:]) for each in holders],
        moved_by_type={str(name): size for name, size in takewhile(lambda each: each[0], moved)},
        changes=list(_listed(lambda i: _native.report_change(handle, i))),
        waited=_native.report_waited_ns(handle) / 1e9,
        pause=_native.report_pause_ns(handle) / 1e9,
        longest_pause=_native.report_longest_pause_ns(handle) / 1e9,
    )


class Watch:
    """Reloads a plugin whenever its file is rebuilt, until close() or the end of a `with` block."""

    def __init__(self, state: RuntimeState, source: object) -> None:
        self._state = state
        self._source = source
        state.closers[self] = self.close

    def close(self) -> None:
        if self._state.closers.pop(self, None):
            _native.source_cancel(self._source)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Plugin:
    """A plugin of a runtime. Dropping this object does not unload it."""

    def __init__(self, state: RuntimeState, handle: _native.Handle) -> None:
        self._state = state
        self._handle = handle

    @property
    def name(self) -> str:
        return _native.plugin_name(self._handle)

    @property
    def version(self) -> str:
        return _native.plugin_version(self._handle)

    @property
    def path(self) -> Path:
        return Path(_native.plugin_path(self._handle))

    @property
    def is_loaded(self) -> bool:
        return _native.plugin_is_loaded(self._handle)

    @property
    def process_id(self) -> int | None:
        """The id of an isolated plugin's process, if that is running."""
        return _native.plugin_process_id(self._handle) or None

    @property
    def module(self) -> Any:
        """A module with the plugin's types, interfaces, structs and enums, which follows reloads."""
        return _Module(self)

    def types(self) -> list[Type]:
        return [class_of_type(each) for each in _native.plugin_types(self._handle)]

    def reload(self, path: FilePath | None = None, *, timeout: Timeout = None) -> Report:
        """Replaces the code with the file at `path`, or else with the file that was loaded last.

        It waits up to `timeout`, by default five seconds, for running calls. If it fails, all goes
        on with the old code.
        """
        handle = _native.plugin_reload(self._handle, file_name(path), nanoseconds(timeout, 0))
        return read_report(handle)

    def watch(
        self,
        handler: Callable[[str | Error], object] | None = None,
        *,
        queue: Queue | None = None,
        timeout: Timeout = None,
    ) -> Watch:
        """Reloads the plugin whenever its file is rebuilt.

        `handler` gets the text of each report, or the Error of a reload that has failed. It and
        the reload's hooks run on `queue`, or else on the main queue if the program runs that, or
        else on any thread.
        """
        function = None
        if handler is not None:
            if not callable(handler):
                raise TypeError("the handler of a watch must be callable")
            is_async = inspect.iscoroutinefunction(handler)
            tell: Any = Scheduler(handler, self._state) if is_async else handler
            function = _native.function_of(
                lambda code, text: tell(make_error(code, text) if code else text),
                parse_shape("void(u32,str)").id,
            )
        return Watch(
            self._state,
            _native.plugin_watch(self._handle, queue, function, nanoseconds(timeout, 0)),
        )

    def unload(self) -> Report:
        """Undoes one load. The code is unmapped once its objects are gone."""
        return read_report(_native.plugin_unload(self._handle))

    def holders(self) -> Report:
        """Says what keeps each version of the plugin mapped."""
        return read_report(_native.plugin_holders(self._handle))

    def wait_unmapped(self, timeout: Timeout = None) -> bool:
        """Waits until no version of the plugin is mapped. Returns false if the time runs out."""
        return wait_in_slices(
            lambda span: _native.plugin_wait_unmapped(self._handle, span), timeout
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Plugin) and int(self._handle) == int(other._handle)

    def __hash__(self) -> int:
        return int(self._handle)

    def __repr__(self) -> str:
        return f"<tenon.Plugin {self.name} {self.version}>"


class _Module(types.ModuleType):
    def __init__(self, plugin: Plugin) -> None:
        super().__init__(plugin.name, f"The types of the plugin {plugin.name}.")
        self._plugin = plugin

    def _definitions(self) -> dict[str, str | Shape]:
        plugin = self._plugin
        revision = _native.plugin_revision(plugin._handle)
        known = plugin._state.definitions.get(plugin.name)
        if known is None or known[0] != revision:
            known = plugin._state.definitions[plugin.name] = (revision, self._list_definitions())
        return known[1]

    def _list_definitions(self) -> dict[str, str | Shape]:
        classes = self._plugin.types()
        names = [each._type_name for each in classes]
        handles = [each._handle for each in classes if each._handle]
        interfaces = [name for each in handles for name in _native.type_interfaces(each)]
        members = [member for each in classes for member in members_of_class(each)]
        return name_definitions([*names, *interfaces], [each._shape for each in members])

    def __dir__(self) -> list[str]:
        return list(self._definitions())

    def __getattr__(self, name: str) -> Any:
        found = None if name.startswith("__") else self._definitions().get(name)
        if found is None:
            raise AttributeError(
                f"the plugin {self.__name__} has no type {name}", name=name, obj=self
            )
        return (
            class_of_shape(found.id)
            if isinstance(found, Shape)
            else class_named(self._plugin._state, found)
        )
