"""Objects, functions and boxes.

The compiled module serves an object's methods and properties, and asks the hooks here for the rest.
"""

import difflib
import functools
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from . import _native
from ._errors import Code, Error, MemberError
from ._hooks import hook
from ._members import (
    LINKS,
    MemberInfo,
    MemberKind,
    member_of,
    members_of,
    result_shape,
    typed_arguments,
)
from ._shapes import attribute_name, shape_of
from ._signals import Signal
from ._types import Type, is_generated

if TYPE_CHECKING:
    from ._queues import Future, Queue

T = TypeVar("T")
_READABLE = (MemberKind.PROPERTY, *LINKS, MemberKind.CHILD)


@hook
class Object(_native.Reference, metaclass=Type):
    """An object of a plugin. Its methods, properties, links, children and signals are attributes.

    A member hides the method of the same name here, which tenon.Object.start(obj) still reaches.
    """

    __slots__ = ()

    def members(self) -> list[MemberInfo]:
        """Describes the members that the object has now."""
        return members_of(self)

    def call(self, method: str, /, *arguments: object) -> Any:
        """Calls a method by its name, which may be qualified, as in "io.Source/1.next"."""
        member = member_of(self, method, MemberKind.METHOD)
        return _native.call_by_name(self, method, member._shape.id if member else 0, arguments)

    def call_async(self, method: str, /, *arguments: object) -> "Future[Any]":
        """Calls the method of that name later, on the object's queue."""
        if not isinstance(method, str):
            raise TypeError('give the name of the method, as in call_async("add", 1)')
        member = member_of(self, method, MemberKind.METHOD)
        context = f"cannot call {_native.object_type_name(self)}.{method}"
        future = _native.object_call_async(
            self, method, typed_arguments(context, member, arguments)
        )
        future._expect(_native.object_queue(self), result_shape(member), None)
        return future  # type: ignore[no-any-return]

    def get(self, name: str) -> Any:
        """Reads a property, a link or a child."""
        return _read(self, name, member_of(self, name, *_READABLE))

    def set(self, name: str, value: object) -> None:
        """Sets a property or a link."""
        _write(self, name, member_of(self, name, *_READABLE), value)

    def set_text(self, name: str, text: str) -> None:
        """Sets a property from text, such as "250ms" or "[1, 2]"."""
        _native.object_set_text(self, name, text)

    def signal(self, name: str) -> Signal[...]:
        """Returns the signal of that name."""
        if member := member_of(self, name, MemberKind.SIGNAL):
            return Signal(self, member.name)
        raise _no_member(self, name, "signal")

    def path(self) -> str:
        """Returns the object's path in the tree, or "" if it is not under the root."""
        return _native.object_path(self)

    def parent(self) -> Any:
        """Returns the object's parent in the tree, or None."""
        return _native.object_parent(self)

    def children(self) -> dict[str, Any]:
        """Returns the object's children by their names."""
        names = (each.name for each in members_of(self) if each.kind == MemberKind.CHILD)
        return {name: child for name in names if (child := _resolve(self, name)) is not None}

    def add_child(self, name: str, child: object) -> str:
        """Adds a child, and returns its name. A name that ends in "[*]" gets the lowest free index."""
        return _native.object_add_child(self, name, child)

    def unparent(self) -> None:
        """Takes the object out of the tree."""
        _native.object_unparent(self)

    def start(self) -> None:
        """Runs the start hooks of an object that is stopped."""
        _native.object_start(self)

    def stop(self) -> None:
        """Runs the stop hooks of an object that is started."""
        _native.object_stop(self)

    def state(self) -> dict[str, Any]:
        """Returns all that a reload would carry over."""
        return _native.object_state(self)

    def revive(self, state: dict[str, Any]) -> None:
        """Brings back an isolated plugin's object whose process has died, from an earlier state()."""
        _native.object_revive(self, state)

    def queue(self) -> "Queue":
        """Returns the queue on which the object's asynchronous calls and queued handlers run."""
        return _native.object_queue(self)  # type: ignore[no-any-return]

    def set_queue(self, queue: "Queue | None") -> None:
        _native.object_set_queue(self, queue)

    def is_remote(self) -> bool:
        """Returns true if the object lives in another process."""
        return _native.object_is_remote(self)

    def is_reachable(self) -> bool:
        """Returns false if the object's process has died, or its connection has been lost."""
        return _native.object_is_reachable(self)

    def __getitem__(self, path: str) -> Any:
        """Follows a path of children, links and "..", such as "arm/motor[0]"."""
        return _native.object_resolve(self, path)

    __iter__ = None  # Python would otherwise try to iterate through __getitem__.

    def __dir__(self) -> list[str]:
        own = (name for base in type(self).__mro__ if not is_generated(base) for name in vars(base))
        return list({*own, *(attribute_name(each.name) for each in members_of(self))})

    def __repr__(self) -> str:
        try:
            place = _native.object_path(self) or hex(id(self))
        except Error:
            place = hex(id(self))
        return f"<{type(self)._type_name} at {place}>"


@hook
class Function(_native.Reference):
    """A function that C++ has given."""

    __slots__ = ()

    def __call__(self, *arguments: object) -> Any:
        return _native.call_by_name(self, None, _native.function_shape(self), arguments)

    def __repr__(self) -> str:
        return f"<tenon.Function {shape_of(_native.function_shape(self))}>"


@hook
class Box(_native.Reference):
    """A C++ object that Python can only hold and pass on."""

    __slots__ = ()


class Weak(Generic[T]):
    """Refers to an object without keeping it alive. Calling it gives the object, or None.

    Unlike weakref.ref, this still gives an object that only C++ holds.
    """

    def __init__(self, target: T) -> None:
        self._handle = _native.weak_new(target)

    def __call__(self) -> T | None:
        return _native.weak_lock(self._handle)  # type: ignore[no-any-return]


def _resolve(owner: object, name: str) -> Any:
    try:
        return _native.object_resolve(owner, name)
    except Error as error:
        if error.code != Code.NOT_FOUND:
            raise
        return None


def _read(owner: object, name: str, member: MemberInfo | None) -> Any:
    if member and member.kind in LINKS:
        return _resolve(owner, member.name)
    return _native.object_get(
        owner, member.name if member else name, member._shape.id if member else 0
    )


def _write(owner: object, name: str, member: MemberInfo | None, value: object) -> None:
    context = f"cannot set {_native.object_type_name(owner)}.{name}"
    is_known = member is not None and member.writable
    typed = member._typed(value) if member and is_known else None
    _native.object_set(owner, [(member.name if member else name, typed, context)])


def _no_member(owner: object, name: str, noun: str = "member") -> MemberError:
    most_compared = 300  # The middle of a long list is all children.
    names = [each[1] for each in _native.object_members(owner)]
    close = difflib.get_close_matches(name, {*names[:most_compared], *names[-most_compared:]}, n=1)
    hint = f"; did you mean {close[0]}?" if close else ""
    error = MemberError(
        f"{_native.object_type_name(owner)} has no {noun} {name}{hint}", Code.NOT_FOUND
    )
    error.name = ""  # Python would otherwise add a suggestion of its own.
    return error


@hook
def get_attribute(owner: Object, name: str) -> Any:
    declared = _native.declared_member(owner, name)
    if declared is None:
        for base in type(owner).__mro__:
            if not is_generated(base) and name in vars(base):
                return vars(base)[name].__get__(owner)
        # Listing the members would take long if there are many children.
        may_be_child = isinstance(owner, Object) and "/" not in name and name.strip(".")
        if may_be_child and (child := _resolve(owner, name)) is not None:
            return child
    member = member_of(owner, name, *MemberKind)
    if member is None:
        raise _no_member(owner, name)
    if member.kind == MemberKind.SIGNAL:
        return Signal(owner, member.name)
    if member.kind == MemberKind.METHOD:
        return functools.partial(Object.call, owner, member.name)
    try:
        return _read(owner, name, member)
    except Error as error:
        if declared is None or member.kind in LINKS:
            raise
        raise MemberError(str(error), error.code) from None  # The property is write-only.


@hook
def set_attribute(owner: Object, name: str, value: object) -> None:
    member = member_of(owner, name, *_READABLE) or member_of(owner, name, *MemberKind)
    if member is None:
        raise _no_member(owner, name, "property")
    if not member.writable:
        reason = (
            "read-only" if member.kind == MemberKind.PROPERTY else f"a {member.kind.name.lower()}"
        )
        text = f"cannot set {_native.object_type_name(owner)}.{name}: it is {reason}"
        raise MemberError(text, Code.INVALID_ARGUMENT)
    _write(owner, name, member, value)


@hook
def delete_attribute(owner: Object, name: str) -> None:
    raise MemberError(
        f"cannot delete {_native.object_type_name(owner)}.{name}", Code.INVALID_ARGUMENT
    )
