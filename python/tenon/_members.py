"""Descriptions of the members of types and objects."""

import dataclasses
import enum
from collections.abc import Iterable, Sequence

from . import _native
from ._errors import Code, make_error
from ._shapes import Kind, Shape, attribute_name, parse_shape
from ._values import Typed

_WRITABLE = 2


class MemberKind(enum.IntEnum):
    METHOD = 33
    PROPERTY = 39
    LINK = 47
    WEAK_LINK = 48
    CHILD = 50
    SIGNAL = 51
    ARGUMENT = 56


LINKS = (MemberKind.LINK, MemberKind.WEAK_LINK)


@dataclasses.dataclass(frozen=True)
class MemberInfo:
    """A member of a type or an object. `origin` names the type or interface that declares it."""

    kind: MemberKind
    name: str
    signature: str
    origin: str
    description: str
    writable: bool

    @property
    def _shape(self) -> Shape:
        return parse_shape(self.signature)

    def _typed(self, value: object) -> object:
        """Prepares a value for this property, link or argument. A link also takes a path."""
        return value if self.kind in LINKS and isinstance(value, str) else Typed(self._shape, value)


def read_members(listed: Iterable[tuple[int, str, str, str, str, int]]) -> list[MemberInfo]:
    return [
        MemberInfo(MemberKind(kind), name, signature, origin, description, bool(access & _WRITABLE))
        for kind, name, signature, origin, description, access in listed
    ]


def find_member(members: Iterable[MemberInfo], name: str, *kinds: MemberKind) -> MemberInfo | None:
    """Finds a member by its name or its attribute. A method's name may be qualified."""
    found = [
        each
        for each in members
        if each.kind in kinds
        and name in (each.name, attribute_name(each.name), f"{each.origin}.{each.name}")
    ]
    # Tenon decides between methods of one name, so no one signature can be assumed.
    is_unclear = len({each.signature for each in found if each.kind == MemberKind.METHOD}) > 1
    return found[0] if found and not is_unclear else None


def typed_arguments(
    context: str, member: MemberInfo | None, arguments: Sequence[object]
) -> list[tuple[None, object, str]]:
    """Prepares the arguments of a method or a signal for the compiled module."""
    if member is not None:
        shapes = member._shape.parts[1:]
        if len(shapes) != len(arguments):
            noun = "argument" if len(shapes) == 1 else "arguments"
            text = f"it is {member._shape} and takes {len(shapes)} {noun}, not {len(arguments)}"
            raise make_error(Code.INVALID_ARGUMENT, f"{context}: {text}")
        arguments = [Typed(shape, each) for shape, each in zip(shapes, arguments)]
    return [(None, each, f"{context}: argument {i}") for i, each in enumerate(arguments, 1)]


def result_shape(member: MemberInfo | None) -> int:
    is_call = member is not None and member._shape.kind == Kind.CALL
    return member._shape.parts[0].id if member and is_call else parse_shape("any").id


def members_of(owner: object) -> list[MemberInfo]:
    return read_members(_native.object_members(owner))


def member_of(owner: object, name: str, *kinds: MemberKind) -> MemberInfo | None:
    """Finds a member that the object has now, without listing its children if that can be avoided."""
    # A server's object may have been reloaded since its type was described.
    if not _native.object_is_remote(owner) and (
        declared := _native.declared_member(owner, attribute_name(name))
    ):
        [member] = read_members([declared])
        if member.kind in kinds:
            return member
    names = (name, name.removesuffix("_"), name.rpartition(".")[2])
    return find_member(
        read_members(each for each in _native.object_members(owner) if each[1] in names),
        name,
        *kinds,
    )
