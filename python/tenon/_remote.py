"""Servers, and connections to the servers of other processes."""

import dataclasses
from typing import Any, Self

from . import _native
from ._errors import Code, make_error
from ._plugins import FilePath, file_name
from ._state import RuntimeState


@dataclasses.dataclass(frozen=True)
class TlsFiles:
    """The three PEM files that TCP needs. A peer is trusted if `authority` has signed for it."""

    certificate: FilePath
    key: FilePath
    authority: FilePath


def tls_files(tls: TlsFiles | None) -> tuple[str | None, str | None, str | None]:
    if tls is None:
        return None, None, None
    return file_name(tls.certificate), file_name(tls.key), file_name(tls.authority)


class Server:
    """Serves a runtime's objects until close(), the end of a `with` block, or the runtime's end."""

    def __init__(self, state: RuntimeState, handle: _native.Handle) -> None:
        self._state = state
        self._handle: _native.Handle | None = handle
        self.address = _native.server_address(handle)
        state.closers[self] = self.close

    def close(self) -> None:
        self._state.closers.pop(self, None)
        self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Remote:
    """A connection to a running host. remote["/arm/motor"] gives the object at that path."""

    def __init__(self, state: RuntimeState, handle: _native.Handle) -> None:
        self._state = state  # The runtime must stay open.
        self._handle = handle

    def __getitem__(self, path: str) -> Any:
        if not isinstance(path, str):
            raise make_error(Code.WRONG_TYPE, f"expected a path but got {type(path).__name__}")
        return _native.remote_resolve(self._handle, path)

    @property
    def root(self) -> Any:
        return self["/"]

    @property
    def manager(self) -> Any:
        """The object whose methods load, reload and examine the host's plugins."""
        return _native.remote_manager(self._handle)

    @property
    def is_connected(self) -> bool:
        return _native.remote_is_connected(self._handle)

    def close(self) -> None:
        _native.remote_close(self._handle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
