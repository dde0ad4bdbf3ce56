"""Makes types of Python classes that implement interfaces."""

from collections.abc import Mapping, Sequence
from itertools import count

from . import _native
from ._errors import Code, Error, make_error
from ._hooks import hook
from ._members import MemberKind
from ._shapes import attribute_name
from ._state import RuntimeState, state_of_type
from ._types import class_named, members_of_class, python_type_of


def _described_methods(state: RuntimeState, interface: str) -> dict[str, str]:
    try:
        cls = class_named(state, interface)
    except Error as error:
        if error.code != Code.NOT_FOUND:
            raise
        return {}
    if cls._handle and not _native.type_is(cls._handle, "tenon.Interface"):
        raise make_error(
            Code.WRONG_TYPE, f"cannot implement {interface}: it is a type, not an interface"
        )
    return {
        each.name: each.signature
        for each in members_of_class(cls)
        if each.kind == MemberKind.METHOD
    }


def _members_for(
    state: RuntimeState, cls: type, interface: str, signatures: Mapping[str, str]
) -> list[tuple[str, ...]]:
    """Lists the methods that the class has. Tenon reports a missing one if a caller needs it."""
    methods = _described_methods(state, interface) | dict(signatures)
    context = f"{cls.__name__} cannot implement {interface}"
    if not methods:
        hint = (
            'load a plugin that does, or give the signatures, as in signatures={"count": "i32()"}'
        )
        raise make_error(Code.NOT_FOUND, f"{context}: no plugin describes its methods; {hint}")
    present = [name for name in methods if callable(getattr(cls, attribute_name(name), None))]
    if not present:
        raise make_error(
            Code.MISMATCH, f"{context}: it has none of the methods {', '.join(methods)}"
        )
    return [(interface,), *((name, methods[name], attribute_name(name)) for name in present)]


def implement(
    state: RuntimeState, cls: type, interfaces: Sequence[str], signatures: Mapping[str, str]
) -> None:
    """A class keeps the interfaces that it, or its base, has been given for the same runtime."""
    earlier = python_type_of(cls)
    is_same_runtime = earlier is not None and state_of_type(earlier) is state
    wanted = dict(getattr(cls, "__tenon_interfaces__", {})) if is_same_runtime else {}
    wanted |= dict.fromkeys(interfaces, signatures)
    members = [
        each for name, given in wanted.items() for each in _members_for(state, cls, name, given)
    ]
    # A runtime never forgets a type, so a class that is defined again needs another name.
    for number in count(1):
        name = f"python.{cls.__name__}" + (f"_{number}" if number > 1 else "")
        try:
            handle = _native.add_python_type(state.handle, name, members)
            break
        except Error as error:
            if error.code != Code.ALREADY_EXISTS:
                raise
    state.python_classes[int(handle)] = cls
    for attribute, value in (("type", handle), ("interfaces", wanted), ("state", state)):
        setattr(cls, f"__tenon_{attribute}__", value)


@hook
def type_of_instance(instance: object) -> _native.Handle | None:
    """A subclass gets a type of its own, since it may have more of the optional methods."""
    cls = type(instance)
    inherited = python_type_of(cls)
    if inherited is not None and "__tenon_type__" not in vars(cls):
        implement(state_of_type(inherited), cls, (), {})
    return python_type_of(cls)


@hook
def make_instance(handle: _native.Handle) -> object:
    return state_of_type(handle).python_classes[int(handle)]()
