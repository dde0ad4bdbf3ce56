"""The runtime, from which all else is reached."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeVar

from . import _native
from ._errors import Code, make_error
from ._implement import implement
from ._plugins import FilePath, Plugin, Report, file_name, read_report
from ._queues import Queue, attach_to_running_loop
from ._remote import Remote, Server, TlsFiles, tls_files
from ._state import ErrorHandler, RuntimeState
from ._types import Type, class_named, class_of_type, create
from ._waiting import Timeout, nanoseconds

C = TypeVar("C", bound=type)
_LOAD_IN_PLACE = 1
_LOAD_STAY_MAPPED = 2
_QUEUE_CONCURRENT = 1


class Runtime:
    """Owns loaded plugins, their types, and a tree of objects.

    It stays open until close(), the end of a `with` block, or until nothing of it is in use.
    """

    def __init__(self) -> None:
        self._state = RuntimeState(_native.runtime_new(), owns_runtime=True)
        attach_to_running_loop(self._state)

    @property
    def _handle(self) -> _native.Handle:
        return self._state.handle

    def close(self) -> None:
        """Releases the tree, unloads the plugins, and disconnects Python's signal handlers."""
        self._state.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def load(self, path: FilePath, *, in_place: bool = False, stay_mapped: bool = False) -> Plugin:
        """Loads the plugin in the file at `path`, and the plugins that it needs."""
        flags = in_place * _LOAD_IN_PLACE | stay_mapped * _LOAD_STAY_MAPPED
        return Plugin(self._state, _native.runtime_load(self._handle, file_name(path), flags))

    def load_isolated(self, path: FilePath, *, timeout: Timeout = None) -> Plugin:
        """Runs a plugin in a child process, so that its crash is only an Error.

        `timeout`, by default 30 seconds, limits each call.
        """
        handle = _native.runtime_load_isolated(
            self._handle, file_name(path), nanoseconds(timeout, 0)
        )
        return Plugin(self._state, handle)

    def scan(self, directory: FilePath) -> list[Plugin]:
        """Finds the plugins in a directory. Each is loaded when one of its types is first used."""
        return [
            Plugin(self._state, each)
            for each in _native.runtime_scan(self._handle, file_name(directory))
        ]

    def require(self, name: str, versions: str | None = None) -> Plugin:
        """Loads a plugin that a scan has found. `versions` is a range such as ">=1.2 <2"."""
        return Plugin(self._state, _native.runtime_require(self._handle, name, versions))

    def plugin(self, name: str) -> Plugin:
        return Plugin(self._state, _native.runtime_plugin(self._handle, name))

    def plugins(self) -> list[Plugin]:
        return [Plugin(self._state, each) for each in _native.runtime_plugins(self._handle)]

    def reload(self, files: Mapping[Plugin, FilePath | None], *, timeout: Timeout = None) -> Report:
        """Replaces several plugins at once, or none. A file of None means the one loaded last."""
        replacements = [(plugin._handle, file_name(path)) for plugin, path in files.items()]
        return read_report(
            _native.runtime_reload(self._handle, replacements, nanoseconds(timeout, 0))
        )

    def type(self, name: str) -> Type:
        """Returns the class for a type or an interface, for isinstance(), help() or creating."""
        return class_named(self._state, name)

    def types(self, base: str | None = None) -> list[Type]:
        """Lists all types, or `base` and its descendants, or the implementers of an interface."""
        return [class_of_type(each) for each in _native.runtime_types(self._handle, base, True)]

    def create(self, type_name: str, /, **settings: object) -> Any:
        """Creates an object. The keywords are its constructor's arguments and its properties."""
        return create(self._class_to_create(type_name), settings, start=True)

    def create_stopped(self, type_name: str, /, **settings: object) -> Any:
        """Does what create() does, but leaves the start hooks to the object's start()."""
        return create(self._class_to_create(type_name), settings, start=False)

    def create_from(self, type_name: str, state: Mapping[str, object]) -> Any:
        """Creates an object from what another's state() has given."""
        return _native.type_create_from(_native.runtime_type(self._handle, type_name), state)

    def _class_to_create(self, name: str) -> Type:
        return class_of_type(_native.runtime_type(self._handle, name))

    def implement(
        self, *interfaces: str | Type, signatures: Mapping[str, str] | None = None
    ) -> Callable[[C], C]:
        """Returns a class decorator, after which C++ can call the instances through the interfaces.

        The methods' signatures come from a plugin that declares or implements the interface. If
        there is none, give them in `signatures`.
        """
        names: list[Any] = [getattr(each, "_type_name", each) for each in interfaces]
        if not names or not all(isinstance(each, str) for each in names):
            raise make_error(
                Code.WRONG_TYPE, 'name the interface, as in @runtime.implement("demo.Counter/1")'
            )

        def decorate(cls: C) -> C:
            implement(self._state, cls, names, signatures or {})
            return cls

        return decorate

    def wrap(self, instance: object) -> Any:
        """Returns the tenon.Object that stands for an instance of a class from implement()."""
        return _native.as_object(instance)

    @property
    def root(self) -> Any:
        """The object at the path "/"."""
        return _native.runtime_root(self._handle)

    def resolve(self, path: str, type_name: str | None = None) -> Any:
        """Finds the one object of the tree that matches `path`, which may start at any depth."""
        return _native.runtime_resolve(self._handle, path, type_name)

    def queue(self, label: str = "", *, concurrent: bool = False) -> Queue:
        """Creates a queue, which runs its tasks one at a time unless it is concurrent."""
        return _native.queue_new(self._handle, label, concurrent * _QUEUE_CONCURRENT)  # type: ignore[no-any-return]

    @property
    def global_queue(self) -> Queue:
        """The queue that runs tasks on the thread pool, several at once."""
        return self._state.global_queue()  # type: ignore[no-any-return]

    @property
    def main_queue(self) -> Queue:
        """The serial queue whose tasks run in drain(), or in an asyncio loop."""
        attach_to_running_loop(self._state)
        return self._state.main_queue()  # type: ignore[no-any-return]

    def set_error_handler(self, handler: ErrorHandler | None) -> None:
        """Gives `handler` each exception that has no caller, such as a queued handler's.

        It may run on any thread. Without one, they go to the logger "tenon".
        """
        self._state.error_handler = handler

    def status(self) -> dict[str, Any]:
        """Describes the plugins, the queues and the latest reloads."""
        return _native.runtime_status(self._handle)

    def serve(
        self,
        address: str,
        *,
        root: object = None,
        queue: Queue | None = None,
        tls: TlsFiles | None = None,
        allow_code: bool = False,
        timeout: Timeout = None,
    ) -> Server:
        """Serves the subtree of `root` at "unix:PATH" or, with `tls`, at "tcp:HOST:PORT".

        Requests run on `queue`. The default is the main queue, which the program must then run.
        """
        handle = _native.server_new(
            self._handle,
            address,
            root,
            queue,
            *tls_files(tls),
            allow_code,
            nanoseconds(timeout, 0),
        )
        return Server(self._state, handle)

    def connect(
        self,
        address: str,
        *,
        tls: TlsFiles | None = None,
        server_name: str | None = None,
        reconnect: bool = False,
        timeout: Timeout = None,
    ) -> Remote:
        """Connects to a running host, at "unix:PATH" or, with `tls`, at "tcp:HOST:PORT"."""
        handle = _native.remote_connect(
            self._handle, address, *tls_files(tls), server_name, reconnect, nanoseconds(timeout, 0)
        )
        return Remote(self._state, handle)
