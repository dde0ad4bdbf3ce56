"""Writes a .pyi file from a plugin's manifest, without running the plugin."""

import keyword

from . import _native
from ._annotations import Annotator
from ._manifests import Definition, read_types
from ._members import LINKS, MemberInfo, MemberKind
from ._namespace import name_definitions
from ._plugins import FilePath, file_name
from ._shapes import Kind, Shape, attribute_name
from ._values import python_labels

# Has Tenon's own types that have classes, with the parameters of those classes.
_BUILT_IN = {"tenon.Queue": "", "tenon.Future": "[_typing.Any]"}

# The modules get names that no member is likely to hide.
_MODULES = ("builtins", "datetime", "os", "pathlib", "tenon", "typing")


def _is_usable(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


class _Writer(Annotator):
    def __init__(self, types: dict[str, Definition]) -> None:
        self.types = types
        self.definitions = name_definitions(
            types, [member._shape for each in types.values() for member in each.members]
        )
        self.names = {definition: name for name, definition in self.definitions.items()}
        self.taken = {
            attribute_name(member.name) for each in types.values() for member in each.members
        }
        for each in self.names:
            self.taken.update(python_labels(each) if isinstance(each, Shape) else ())
        self.lines: list[str] = []

    def standard(self, name: str) -> str:
        module, _, short = name.partition(".")
        is_hidden = short in self.taken or short in self.definitions
        return short if module == "builtins" and not is_hidden else f"_{name}"

    def _class_named(self, definition: str | Shape) -> str:
        """Within a class, a member may hide a class of the same name."""
        name = self.names[definition]
        return self.standard("typing.Any") if name in self.taken else name

    def class_of_shape(self, shape: Shape) -> str:
        return self._class_named(shape)

    def annotate(self, shape: Shape, is_input: bool) -> str:
        """A manifest does not say which methods are optional, so any mock must be accepted."""
        text = super().annotate(shape, is_input)
        target = self.types.get(shape.name) if shape.kind == Kind.REF and is_input else None
        return f"{text} | _typing.Any" if target and target.parent == "tenon.Interface" else text

    def _setting(self, member: MemberInfo) -> str:
        path = f" | {self.standard('builtins.str')}" if member.kind in LINKS else ""
        return self.annotate(member._shape, True) + path

    def class_of_type(self, name: str) -> str:
        if name in _BUILT_IN:
            return self.standard(name) + _BUILT_IN[name]
        return self._class_named(name) if name in self.names else self.standard("typing.Any")

    def write(self) -> None:
        for name, definition in self.definitions.items():
            self.lines.append("")
            size = len(self.lines)
            if isinstance(definition, str):
                self._write_type(name, self.types[definition])
            else:
                self._write_shape(name, definition)
            if len(self.lines) == size + 1:
                self.lines[-1] += " ..."

    def _write_shape(self, name: str, shape: Shape) -> None:
        labels = python_labels(shape)
        if shape.kind == Kind.ENUM:
            self.lines.append(f"class {name}(_tenon.Enum):")
            self.lines += [
                f"    {label} = {_native.shape_enumerator(shape.id, i)}"
                for i, label in enumerate(labels)
            ]
            return
        self.lines.append(f"class {name}(_tenon.Struct):")
        fields = list(zip(labels, shape.parts))
        for label, part in fields:
            self._write_getter(label, self.annotate(part, False))
        required = [
            f"{label}: {self.annotate(part, True)}"
            for label, part in fields
            if part.kind != Kind.OPTIONAL
        ]
        optional = [
            f"{label}: {self.annotate(part, True)} = ..."
            for label, part in fields
            if part.kind == Kind.OPTIONAL
        ]
        self._write_constructor(required, optional)

    def _write_constructor(
        self, positional: list[str], keywords: list[str], is_complete: bool = True
    ) -> None:
        parameters = ["__self", "/", *positional, *(["*", *keywords] if keywords else [])]
        parameters += [] if is_complete else ["**__inherited: _typing.Any"]
        self.lines.append(f"    def __init__({', '.join(parameters)}) -> None: ...")

    def _lineage(self, definition: Definition) -> list[Definition]:
        found = [definition]
        while found[-1].parent in self.types and len(found) <= len(self.types):
            found.append(self.types[found[-1].parent])
        return found

    def _write_type(self, name: str, definition: Definition) -> None:
        lineage = self._lineage(definition)
        # A parent in another plugin has members that this manifest does not list.
        is_complete = lineage[-1].parent in ("tenon.Object", "tenon.Interface")
        roots = {"tenon.Object": "_tenon.Object", "tenon.Interface": "_typing.Protocol"}
        base = roots.get(definition.parent) or self.names.get(
            definition.parent, "_tenon.Object, _typing.Any"
        )
        self.lines.append(f"class {name}({base}):")
        if definition.description:
            self.lines.append(f"    {definition.description!r}")
        if definition.parent != "tenon.Interface":
            self._write_settings(
                [member for each in lineage for member in each.members], is_complete
            )
        written = set()
        signals = [
            member
            for each in definition.interfaces
            for member in self.types[each].members
            if member.kind == MemberKind.SIGNAL
        ]
        for member in sorted([*definition.members, *signals], key=lambda each: each.kind):
            attribute = attribute_name(member.name)
            if (
                member.kind != MemberKind.ARGUMENT
                and _is_usable(attribute)
                and attribute not in written
            ):
                written.add(attribute)
                self._write_member(attribute, member)

    def _write_settings(self, members: list[MemberInfo], is_complete: bool) -> None:
        settings: dict[str, str] = {}
        # An argument may have a default, which is that of the property of its name.
        properties = {each.name for each in members if each.kind == MemberKind.PROPERTY}
        for member in sorted(members, key=lambda each: each.kind != MemberKind.ARGUMENT):
            name = attribute_name(member.name)
            if _is_usable(name) and (member.writable or member.kind == MemberKind.ARGUMENT):
                is_required = member.kind == MemberKind.ARGUMENT and member.name not in properties
                settings.setdefault(
                    name, f"{name}: {self._setting(member)}" + " = ..." * (not is_required)
                )
        self._write_constructor([], list(settings.values()), is_complete)

    def _write_getter(self, name: str, result: str, body: str = " ...") -> None:
        self.lines += [
            f"    @{self.standard('builtins.property')}",
            f"    def {name}(self) -> {result}:{body}",
        ]

    def _write_member(self, name: str, member: MemberInfo) -> None:
        shape = member._shape
        body = f"\n        {member.description!r}" if member.description else " ..."
        if member.kind == MemberKind.METHOD:
            parameters = "".join(f", {each}: {text}" for each, text in self.parameters(shape))
            self.lines.append(
                f"    def {name}(self{parameters}, /) -> {self.annotate(shape.parts[0], False)}:{body}"
            )
            return
        if member.kind == MemberKind.SIGNAL:
            result = f"_tenon.Signal[[{', '.join(self.annotate(each, False) for each in shape.parts[1:])}]]"
        else:
            result = self.annotate(shape, False) + " | None" * (member.kind in LINKS)
        self._write_getter(name, result, body)
        if member.writable:
            self.lines += [
                f"    @{name}.setter",
                f"    def {name}(self, value: {self._setting(member)}) -> None: ...",
            ]


def make_stubs(path: FilePath) -> tuple[str, str]:
    """Returns the plugin's name, and the text of a stub for its module."""
    manifest = _native.manifest_read(file_name(path))
    name = _native.manifest_name(manifest)
    writer = _Writer(read_types(manifest))
    writer.write()
    header = [
        f"# Made by `python -m tenon stubs` for the plugin {name!r}.",
        "# A plugin's member may hide a method of tenon.Object.",
        '# mypy: disable-error-code="override, assignment, misc"',
        *(f"import {each} as _{each}" for each in _MODULES),
    ]
    return name, "\n".join(header + writer.lines) + "\n"
