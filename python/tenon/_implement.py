"""Makes types of Python classes that implement interfaces."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence
from itertools import count

from . import _native
from ._errors import Code, Error, make_error
from ._hooks import hook
from ._manifests import read_types
from ._members import MemberInfo, MemberKind
from ._shapes import attribute_name
from ._state import RuntimeState, state_of_type
from ._types import class_named, members_of_class


def _isolated_members(state: RuntimeState, interface: str) -> list[MemberInfo]:
    """An isolated plugin declares its interfaces only in its own process, and in its manifest."""
    for each in _native.runtime_plugins(state.handle):
        if not _native.plugin_process_id(each):
            continue
        with contextlib.suppress(Error):  # The file may be in the middle of a rebuild.
            types = read_types(_native.manifest_read(_native.plugin_path(each)))
            if interface in types and types[interface].parent == "tenon.Interface":
                return types[interface].members
    return []


def _described_methods(state: RuntimeState, interface: str) -> dict[str, str]:
    members: list[MemberInfo] = []
    try:
        cls = class_named(state, interface)
    except Error as error:
        if error.code != Code.NOT_FOUND:
            raise
    else:
        if cls._handle and not _native.type_is(cls._handle, "tenon.Interface"):
            raise make_error(
                Code.WRONG_TYPE, f"cannot implement {interface}: it is a type, not an interface"
            )
        members = members_of_class(cls)
    return {
        each.name: each.signature
        for each in members or _isolated_members(state, interface)
        if each.kind == MemberKind.METHOD
    }


def _members_for(
    state: RuntimeState, cls: type, interface: str, signatures: Mapping[str, str]
) -> list[tuple[str, ...]]:
    """Lists the methods that the class has. Tenon reports a missing one if a caller needs it."""
    methods = _described_methods(state, interface) or signatures
    context = f"{cls.__name__} cannot implement {interface}"
    if not methods:
        hint = (
            'load a plugin that does, or give the signatures, as in signatures={"count": "i32()"}'
            if "/" in interface
            else f"an interface's name has its version, as in {interface}/1"
        )
        raise make_error(Code.NOT_FOUND, f"{context}: no plugin describes its methods; {hint}")
    present = [name for name in methods if callable(getattr(cls, attribute_name(name), None))]
    if not present:
        raise make_error(
            Code.MISMATCH, f"{context}: it has none of the methods {', '.join(methods)}"
        )
    return [(interface,), *((name, methods[name], attribute_name(name)) for name in present)]


@dataclasses.dataclass(eq=False)
class _Implementation:
    """What a class has been made into for one runtime. `base` is set if it only inherits that."""

    state: RuntimeState
    type: _native.Handle
    interfaces: dict[str, Mapping[str, str]]
    base: "_Implementation | None" = None


def _own_implementations(cls: type) -> list[_Implementation]:
    """Lists what the class itself has in runtimes that are open, the latest first."""
    return [each for each in vars(cls).get("__tenon_types__", ()) if each.state.is_open]


def _declared(cls: type, state: RuntimeState | None = None) -> _Implementation | None:
    """Finds the latest use of Runtime.implement on the class, or else on its nearest base."""
    everywhere = (each for base in cls.__mro__ for each in _own_implementations(base))
    return next(
        (each for each in everywhere if not each.base and state in (None, each.state)), None
    )


def _add_type(
    state: RuntimeState,
    cls: type,
    interfaces: dict[str, Mapping[str, str]],
    base: _Implementation | None = None,
) -> _native.Handle:
    members = [
        each for name, given in interfaces.items() for each in _members_for(state, cls, name, given)
    ]
    # A runtime never forgets a type, so a class that is defined again needs another name.
    for number in count(1):
        name = f"python.{cls.__name__}" + (f"_{number}" if number > 1 else "")
        try:
            handle = _native.add_class(state.handle, name, members)
            break
        except Error as error:
            if error.code != Code.ALREADY_EXISTS:
                raise
    state.python_classes[int(handle)] = cls
    others = [each for each in _own_implementations(cls) if each.state is not state]
    setattr(cls, "__tenon_types__", [_Implementation(state, handle, interfaces, base), *others])  # noqa: B010
    return handle


def implement(
    state: RuntimeState, cls: type, interfaces: Sequence[str], signatures: Mapping[str, str]
) -> None:
    """Adds interfaces to those that the class, or its base, already has in this runtime."""
    earlier = _declared(cls, state)
    _add_type(
        state, cls, (earlier.interfaces if earlier else {}) | dict.fromkeys(interfaces, signatures)
    )


@hook
def type_of_class(cls: type) -> _native.Handle | None:
    """Returns the class's type. A subclass gets its own, since it may have more optional methods."""
    declared = _declared(cls)
    if declared is None:
        return None
    for each in _own_implementations(cls):
        if declared in (each, each.base):
            return each.type
    return _add_type(declared.state, cls, declared.interfaces, declared)


@hook
def make_instance(handle: _native.Handle) -> object:
    return state_of_type(handle).python_classes[int(handle)]()
