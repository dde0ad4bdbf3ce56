"""Shapes, which describe the types of values and calls, and the names that Python gives to things."""

import enum
import functools
import keyword
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count, takewhile

from . import _native
from ._hooks import hook

Kind = enum.IntEnum(
    "Kind",
    "VOID BOOL NUMBER ENUM STRING ANY LIST BUFFER OPTIONAL STRUCT REF BOX FUNCTION CALL RECORD "
    "ARRAY SET MAP TUPLE VARIANT DURATION TIME HANDLE",
    start=0,
)
SEQUENCES = (Kind.LIST, Kind.ARRAY, Kind.SET)
STRUCTS = (Kind.STRUCT, Kind.RECORD)
_NUMBERS = ("i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64")


class Shape:
    def __init__(self, identifier: int) -> None:
        self.id = identifier
        self.kind = Kind(_native.shape_kind_of(identifier))
        self.name = _native.shape_name(identifier)
        self.number = _NUMBERS[_native.shape_number(identifier)]
        self.is_float = self.number.startswith("f")
        labels = (_native.shape_label(identifier, i) for i in count())
        self.labels = [str(each) for each in takewhile(lambda each: each is not None, labels)]

    # A record may contain itself, so its parts are found on demand.
    @functools.cached_property
    def parts(self) -> list["Shape"]:
        parts = (_native.shape_part(self.id, i) for i in count())
        return [shape_of(each) for each in takewhile(bool, parts)]

    @functools.cached_property
    def tick(self) -> Fraction:
        _, numerator, denominator = _native.shape_tick(self.id)
        return Fraction(numerator, denominator)

    def holds_numbers(self) -> bool:
        return self.kind in SEQUENCES and self.parts[0].kind == Kind.NUMBER

    def __str__(self) -> str:
        """Returns the signature, with only the names of its structs and enums."""
        if self.kind in (*STRUCTS, Kind.ENUM):
            return self.name
        text = _native.shape_text(self.id)
        parts = [str(each) for each in self.parts]
        if self.kind == Kind.CALL:
            return f"{parts[0]}({','.join(parts[1:])})"
        if self.kind == Kind.ARRAY:
            parts.append(str(_native.shape_length(self.id)))
        return f"{text.partition('<')[0]}<{','.join(parts)}>" if parts else text


@functools.cache
def shape_of(identifier: int) -> Shape:
    return Shape(identifier)


@functools.cache
def parse_shape(signature: str) -> Shape:
    return shape_of(_native.shape_parse(signature))


def shapes_within(shapes: Iterable[Shape]) -> Iterator[Shape]:
    """Yields the shapes and all their parts, each once."""
    pending = list(shapes)[::-1]
    seen = set()
    while pending:
        if (shape := pending.pop()).id not in seen:
            seen.add(shape.id)
            pending += shape.parts[::-1]
            yield shape


@hook
def brief(identifier: int) -> str:
    return str(shape_of(identifier))


@hook
def attribute_name(name: str) -> str:
    """Returns the attribute for a member's name, which Python may not allow as it is."""
    return name + "_" if keyword.iskeyword(name) else name


def identifier_for(name: str) -> str:
    return attribute_name(re.sub(r"\W|^(?=\d)|^$", "_", name, flags=re.ASCII))


def short_name(name: str) -> str:
    """Returns the class name for a name such as "demo.Counter/1"."""
    return identifier_for(re.split(r"\.|::", re.sub(r"/\d+$", "", name))[-1])
