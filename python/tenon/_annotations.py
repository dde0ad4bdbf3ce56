"""Writes shapes as Python's type annotations, for help() and for stubs."""

from ._hooks import hook
from ._shapes import SEQUENCES, STRUCTS, Kind, Shape, shape_of, short_name
from ._times import is_date


def _union(annotations: list[str]) -> str:
    """Joins annotations, which may be unions themselves, and names each member once."""
    members = [""]
    for piece in " | ".join(annotations).split(" | "):
        is_inside = members[-1].count("[") > members[-1].count("]")
        members.append(f"{members.pop()} | {piece}" if is_inside else piece)
    return " | ".join(dict.fromkeys(members[1:]))


class Annotator:
    """Writes annotations. `is_input` asks for all that is accepted, instead of what is given."""

    def standard(self, name: str) -> str:
        """Spells a name such as "builtins.int" or "tenon.Array"."""
        return name.rpartition(".")[2]

    def class_of_shape(self, shape: Shape) -> str:
        return short_name(shape.name)

    def class_of_type(self, name: str) -> str:
        return short_name(name) if name else self.standard("tenon.Object")

    def annotate(self, shape: Shape, is_input: bool) -> str:
        kind, spell = shape.kind, self.standard
        if kind in (Kind.ENUM, *STRUCTS):
            text, anything = spell("builtins.str"), spell("typing.Any")
            other = text if kind == Kind.ENUM else f"{spell('typing.Mapping')}[{text}, {anything}]"
            return self.class_of_shape(shape) + (f" | {other}" if is_input else "")
        if kind == Kind.FUNCTION:
            result, *arguments = shape.parts[0].parts
            listed = ", ".join(self.annotate(each, not is_input) for each in arguments)
            is_ignored = is_input and result.kind == Kind.VOID
            returned = spell("builtins.object") if is_ignored else self.annotate(result, is_input)
            return f"{spell('typing.Callable')}[[{listed}], {returned}]" + " | None" * is_input
        if kind in (Kind.REF, Kind.BOX):
            name = self.class_of_type(shape.name) if kind == Kind.REF else spell("tenon.Box")
            return name + " | None" * is_input
        if kind in (*SEQUENCES, Kind.BUFFER, Kind.MAP, Kind.TUPLE, Kind.OPTIONAL, Kind.VARIANT):
            return self._container(shape, is_input)
        if kind == Kind.STRING and is_input:
            text = spell("builtins.str")
            return f"{text} | {spell('os.PathLike')}[{text}]" if shape.name else text
        if kind == Kind.DURATION and is_input:
            return f"{spell('datetime.timedelta')} | {spell('builtins.str')}"
        names = {
            Kind.BOOL: "builtins.bool",
            Kind.NUMBER: "builtins.float" if shape.is_float else "builtins.int",
            Kind.STRING: "pathlib.Path" if shape.name else "builtins.str",
            Kind.DURATION: "datetime.timedelta",
            Kind.TIME: "datetime.datetime" if is_date(shape) else "datetime.timedelta",
            Kind.ANY: "typing.Any",
        }
        return spell(names[kind]) if kind in names else "None"

    def _container(self, shape: Shape, is_input: bool) -> str:
        kind, spell = shape.kind, self.standard
        parts = [self.annotate(each, is_input) for each in shape.parts]
        if kind == Kind.OPTIONAL:
            return _union([parts[0], "None"])
        if kind == Kind.VARIANT:
            bare = parts[:1] if shape.name == "expected" else parts
            names = ["None" if each.endswith("[()]") else each for each in bare]
            return _union([*names, spell("tenon.Alternative")])
        if kind == Kind.TUPLE:
            name = "builtins.tuple"
        elif kind == Kind.MAP:
            name = "typing.Mapping" if is_input else "builtins.dict"
            # The keys of a Mapping are invariant, so a union would refuse every ordinary dict.
            parts[0] = spell("typing.Any") if is_input and " | " in parts[0] else parts[0]
        elif is_input:
            name = "typing.Collection"
        elif kind == Kind.BUFFER:
            return spell("builtins.memoryview")
        elif kind == Kind.LIST and shape.holds_numbers():
            name = "tenon.Array"
        else:
            name = "builtins.set" if kind == Kind.SET else "builtins.list"
        return f"{spell(name)}[{', '.join(parts) or '()'}]"

    def parameters(self, call: Shape) -> list[tuple[str, str]]:
        """A signature has no names for its arguments, so they are numbered as errors number them."""
        return [(f"arg{i}", self.annotate(each, True)) for i, each in enumerate(call.parts[1:], 1)]


@hook
def document_method(name: str, identifier: int | None, description: str) -> str:
    """Returns the docstring of a built-in function, whose first line inspect.signature() reads."""
    if identifier is None:
        text = f"{name}($self, /, *args)\n--\n\n{description}"
    else:
        call, annotator = shape_of(identifier), Annotator()
        parameters = annotator.parameters(call)
        bare = "".join(f", {each}" for each, _ in parameters)
        typed = ", ".join(f"{each}: {annotation}" for each, annotation in parameters)
        result = annotator.annotate(call.parts[0], False)
        text = f"{name}($self{bare}, /)\n--\n\n{name}({typed}) -> {result}\n\n{description}"
    return text.strip().encode(errors="backslashreplace").decode()
