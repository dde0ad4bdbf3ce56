"""Reads what a plugin's manifest says of its types."""

import dataclasses

from . import _native
from ._members import LINKS, MemberInfo, MemberKind

_KINDS = {
    "METHOD": MemberKind.METHOD,
    "FALLBACK": MemberKind.METHOD,
    "OWN_METHOD": MemberKind.METHOD,
    "PROPERTY": MemberKind.PROPERTY,
    "LINK": MemberKind.LINK,
    "WEAK_LINK": MemberKind.WEAK_LINK,
    "SIGNAL": MemberKind.SIGNAL,
    "ARGUMENT": MemberKind.ARGUMENT,
}


@dataclasses.dataclass
class Definition:
    parent: str = "tenon.Object"
    description: str = ""
    interfaces: list[str] = dataclasses.field(default_factory=list)
    members: list[MemberInfo] = dataclasses.field(default_factory=list)


def read_types(manifest: _native.Handle) -> dict[str, Definition]:
    """Also describes each interface that is only implemented, by its implementers' methods."""
    types: dict[str, Definition] = {}
    current, name_of_type, describes_type = Definition(), "", False
    for kind, name, detail in _native.manifest_records(manifest):
        members = current.members
        if kind in ("TYPE", "STATICS"):
            current, name_of_type, describes_type = Definition(), name, True
            types.update({name: current} if kind == "TYPE" else {})
        elif kind in ("PARENT", "EMBEDDED_PARENT"):
            current.parent = name
        elif kind == "INTERFACE":
            current.interfaces.append(name)
            describes_type = False
        elif kind in _KINDS:
            is_link = _KINDS[kind] in LINKS
            signature = (f"ref<{detail}>" if detail else "ref") if is_link else detail
            origin = current.interfaces[-1] if kind in ("METHOD", "FALLBACK") else name_of_type
            members.append(MemberInfo(_KINDS[kind], name, signature, origin, "", is_link))
            describes_type &= kind == "ARGUMENT"
        elif kind in ("SETTER", "FIELD"):
            members[-1] = dataclasses.replace(members[-1], writable=True)
        elif kind == "DESCRIPTION" and describes_type:
            current.description = detail
        elif kind == "DESCRIPTION" and members:
            members[-1] = dataclasses.replace(members[-1], description=detail)
    declared = list(types.values())
    for name in {name for each in declared for name in each.interfaces} - set(types):
        methods = [member for each in declared for member in each.members if member.origin == name]
        types[name] = Definition("tenon.Interface", members=methods)
    return types
