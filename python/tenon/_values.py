"""The classes of structs, enums and arrays, and the simplifying of other objects for the encoder."""

import dataclasses
import difflib
import enum
import functools
import numbers
import operator
import os
import pathlib
import sys
import types
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, ClassVar, TypeVar, overload

from . import _native
from ._hooks import hook
from ._shapes import (
    SEQUENCES,
    STRUCTS,
    Kind,
    Shape,
    identifier_for,
    parse_shape,
    shape_of,
    short_name,
)
from ._times import signature_of_time

N = TypeVar("N", int, float)


@hook
class Typed:
    """A value with a signature, for a parameter that takes any type: Typed("list<f32>", [1, 2])."""

    __slots__ = ("_shape", "value")

    def __init__(self, signature: str | Shape, value: object) -> None:
        self._shape = (parse_shape(signature) if isinstance(signature, str) else signature).id
        self.value = value

    def __repr__(self) -> str:
        return f"tenon.Typed({str(shape_of(self._shape))!r}, {self.value!r})"


@hook
class Array(_native.Array, Sequence[N]):
    """A read-only sequence of numbers that C++ has given. numpy.asarray() shares its memory."""

    __slots__ = ()

    def _view(self) -> Any:
        return memoryview(self)  # type: ignore[arg-type]

    def tolist(self) -> list[N]:
        return list(self._view().tolist())

    def __len__(self) -> int:
        return len(self._view())

    @overload
    def __getitem__(self, index: int) -> N: ...
    @overload
    def __getitem__(self, index: slice) -> list[N]: ...
    def __getitem__(self, index: int | slice) -> Any:
        found = self._view()[index]
        return found.tolist() if isinstance(index, slice) else found

    def __iter__(self) -> Iterator[N]:
        return iter(self._view())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Array | list | tuple | bytes | bytearray):
            return NotImplemented
        return len(self) == len(other) and self.tolist() == list(other)

    def __repr__(self) -> str:
        return f"tenon.Array({self.tolist()})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_array, (self._view().format, bytes(self._view()))


def _make_array(element: str, data: bytes) -> object:
    return _native.round_trip(memoryview(data).cast(element))


class _Versions(type):
    """A reload that edits a struct or an enum makes another class, which counts as the same."""

    def __instancecheck__(cls, instance: object) -> bool:
        shape, other = getattr(cls, "_shape", None), getattr(type(instance), "_shape", None)
        if isinstance(shape, Shape) and isinstance(other, Shape):
            return shape.name == other.name and (shape.kind == Kind.ENUM) == (
                other.kind == Kind.ENUM
            )
        return super().__instancecheck__(instance)


class _Shaped:
    __slots__ = ()
    _shape: ClassVar[Shape]


class Struct(_Shaped, metaclass=_Versions):
    """The base of the frozen dataclass that stands for a C++ struct."""

    __slots__ = ()
    _fields_: ClassVar[tuple[str, ...]]

    def _given_(self) -> dict[str, object]:
        fields = ((name, getattr(self, name)) for name in self._fields_)
        return {name: value for name, value in fields if value is not None}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Struct):
            return NotImplemented
        return self._shape.name == other._shape.name and self._given_() == other._given_()

    def __hash__(self) -> int:
        return hash(frozenset(self._given_().items()))

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {name: getattr(self, name) for name in self._fields_}
        return _make_struct, (_native.shape_text(self._shape.id), fields)


def _refuse_change(struct: Struct, name: str, *value: object) -> None:
    raise dataclasses.FrozenInstanceError(
        f"cannot change {struct._shape.name}.{name}: the struct is a copy, which C++ would not see "
        f"change; make another with dataclasses.replace(value, {name}=...)"
    )


def _make_struct(signature: str, fields: dict[str, object]) -> object:
    return class_of_shape(parse_shape(signature).id)(**fields)


class _EnumVersions(_Versions, enum.EnumMeta):
    pass


class Enum(_Shaped, enum.Enum, metaclass=_EnumVersions):
    """The base of the class that stands for a C++ enum. Its members are compared by name."""

    # Unless TENON_ENUM describes it, an enum may hold any number, such as a set of flags.
    @classmethod
    def _missing_(cls: Any, value: object) -> Any:
        is_open = _native.shape_text(cls._shape.id).endswith("...}")
        return _make_flags(cls, value) if is_open and type(value) is int else None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Enum):
            return NotImplemented
        return (self._shape.name, self._name_) == (other._shape.name, other._name_)

    def __hash__(self) -> int:
        return hash(self._name_)

    def __or__(self, other: object) -> Any:
        bits = _bits_in(self, other)
        return NotImplemented if bits is None else type(self)(self._value_ | bits)

    def __and__(self, other: object) -> Any:
        bits = _bits_in(self, other)
        return NotImplemented if bits is None else _flags_of(type(self), self._value_ & bits)

    def __xor__(self, other: object) -> Any:
        bits = _bits_in(self, other)
        return NotImplemented if bits is None else _flags_of(type(self), self._value_ ^ bits)

    def __invert__(self) -> Any:
        every = functools.reduce(operator.or_, (each._value_ for each in type(self)), 0)
        return _flags_of(type(self), every & ~self._value_)

    def __contains__(self, flags: "Enum") -> bool:
        return bool(self | flags == self)

    def __bool__(self) -> bool:
        """An enumerator is true, as in any Python enum. Only a set of no flags is false."""
        return self._value_ != 0 or type(self).__members__.get(self._name_) is self

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _make_enumerator, (_native.shape_text(self._shape.id), self._value_)


def _bits_in(version: Enum, flags: object) -> Any:
    """Returns the number that the flags have in the enum of `version`, or None if they are another's."""
    if not isinstance(flags, Enum) or flags._shape.name != version._shape.name:
        return None
    return _native.round_trip(Typed(version._shape, flags))._value_


def _flags_of(cls: Any, bits: int) -> Any:
    return cls(bits) if bits else _make_flags(cls, 0)


def _make_flags(cls: Any, value: int) -> Any:
    """Makes a member for a number, named after the enumerators that make it up."""
    parts = [
        each for each in cls if each._value_ == value or each._value_ & value == each._value_ > 0
    ]
    is_whole = parts and functools.reduce(operator.or_, (each._value_ for each in parts)) == value
    made = object.__new__(cls)
    made._name_ = "|".join(sorted(each._name_ for each in parts)) if is_whole else str(value)
    made._value_ = value
    return made


def _make_enumerator(signature: str, value: int) -> object:
    return class_of_shape(parse_shape(signature).id)(value)


def python_labels(shape: Shape) -> list[str]:
    """Returns the names that a struct's fields, or an enum's members, have in Python."""
    names: list[str] = []
    for label in shape.labels:
        name = identifier_for(label)
        # Both `enum` and `dataclasses` give these names a meaning of their own.
        if name.startswith("__") or name in ("mro", "_shape") or name[0] == label[-1] == "_":
            name = "m" + name
        while name in names or (name != label and name in shape.labels):
            name += "_"
        names.append(name)
    return names


def _make_class(shape: Shape) -> Any:
    names = python_labels(shape)
    made: Any
    if shape.kind == Kind.ENUM:
        values = [_native.shape_enumerator(shape.id, i) for i in range(len(names))]
        made = Enum(short_name(shape.name), list(zip(names, values)))  # type: ignore[call-arg]
    else:
        # A field that may be left out is given by keyword, so that it may come before any other.
        fields: list[Any] = [
            (name, Any, dataclasses.field(default=None, kw_only=True))
            if part.kind == Kind.OPTIONAL
            else (name, Any, dataclasses.field())
            for name, part in zip(names, shape.parts)
        ]
        made = dataclasses.make_dataclass(
            short_name(shape.name), fields, bases=(Struct,), eq=False, frozen=True, slots=True
        )
        made._fields_ = tuple(names)
        made.__setattr__ = made.__delattr__ = _refuse_change
    made._shape = shape
    made.__module__ = "tenon"
    made.__doc__ = _native.shape_text(shape.id)
    return made


_classes: dict[int, Any] = {}


@hook
def class_of_shape(identifier: int) -> Any:
    if identifier not in _classes:
        _classes.setdefault(identifier, _make_class(shape_of(identifier)))
    return _classes[identifier]


@hook
def no_field(identifier: int, given: dict[object, object]) -> str:
    shape, name = shape_of(identifier), next(iter(given))
    close = difflib.get_close_matches(str(name), shape.labels, n=1)
    if close == [name]:
        return f"field {name} is given twice"
    return f"{shape.name} has no field {name!r:.60}" + (
        f"; did you mean {close[0]}?" if close else ""
    )


class _SpeltPath(pathlib.PosixPath):
    """A path that pathlib would write in another way, such as "" or "logs/"."""

    __slots__ = ("_text",)
    _text: str

    def __fspath__(self) -> str:
        # A path that is derived from this one has no text of its own.
        return getattr(self, "_text", str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return make_path, (os.fspath(self),)


@hook
def make_path(text: str) -> pathlib.Path:
    if str(path := pathlib.Path(text)) == text:
        return path
    spelt = _SpeltPath(text)
    spelt._text = text
    return spelt


def _as_fields(value: Any) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value))
    return dict(vars(value)) if isinstance(value, types.SimpleNamespace) else None


@hook
def check_mask(value: Any) -> None:
    masked = sys.modules.get("numpy.ma")
    is_plain = masked and isinstance(value, masked.MaskedArray) and not value.dtype.names
    if masked and is_plain and masked.is_masked(value):
        raise ValueError("C++ would not see which numbers are masked; use filled() or compressed()")


def as_scalar(value: Any) -> object:
    # NumPy's scalars say what they are by a letter. Its times are numbers only in name.
    if hasattr(value, "dtype") and getattr(value, "ndim", None) == 0:
        check_mask(value)
        item = value.item() if value.dtype.kind in "biufU" else None
        return item if type(item) in (bool, int, float, str) else None
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    return float(value) if isinstance(value, numbers.Real) and float(value) == value else None


def _simpler(value: Any, shape: Shape) -> object:
    kind = shape.kind
    if isinstance(value, Struct | Enum):
        if kind in (Kind.ENUM, *STRUCTS) and value._shape.name != shape.name:
            return None
        if isinstance(value, Struct) and kind != Kind.ANY:
            return value._given_() if kind in STRUCTS else None
        return Typed(value._shape, value) if kind in (Kind.ANY, Kind.ENUM, Kind.NUMBER) else None
    if kind == Kind.ENUM and type(value) is str:
        return class_of_shape(shape.id).__members__.get(value, Typed("str", value))
    if isinstance(value, enum.Enum) and (kind == Kind.ENUM or not isinstance(value, int | str)):
        return value.name if kind in (Kind.ENUM, Kind.ANY) else None
    if isinstance(value, os.PathLike):
        return os.fspath(value) if kind in (Kind.STRING, Kind.ANY) else None
    if isinstance(value, timedelta | datetime):
        return Typed(signature_of_time(value), value) if kind == Kind.ANY else None
    if kind == Kind.STRING and isinstance(value, bytearray | memoryview | Array):
        return bytes(value) if memoryview(value).itemsize == 1 else None  # type: ignore[arg-type]
    if kind in (Kind.ANY, Kind.MAP, *STRUCTS) and (fields := _as_fields(value)) is not None:
        return fields
    if type(value) not in (bool, int, float, str) and (scalar := as_scalar(value)) is not None:
        return scalar
    if isinstance(value, Mapping):
        holds_pairs = kind in SEQUENCES and shape.parts[0].kind == Kind.TUPLE
        return list(value.items()) if holds_pairs else None
    if not isinstance(value, Collection) or isinstance(value, str):
        return None
    if kind == Kind.MAP:
        return _as_dict(list(value))
    if kind not in (Kind.ANY, Kind.TUPLE, *SEQUENCES):
        return None
    return _elements(value, shape)


def _elements(collection: Any, shape: Shape) -> list[object]:
    if shape.holds_numbers() and hasattr(collection, "flat"):
        return list(collection.flat)
    # Iterating over a memoryview or a numpy.matrix does not give rows of one dimension less.
    is_grid = isinstance(collection, memoryview) or type(collection).__name__ == "matrix"
    return list(collection.tolist() if is_grid else collection)


def _as_dict(pairs: list[Any]) -> dict[object, object] | None:
    if not all(isinstance(each, tuple | list) and len(each) == 2 for each in pairs):
        return None
    made = dict(pairs)
    if len(made) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.60} occurs twice")
    return made


@hook
def simplify(value: object, identifier: int) -> object:
    """Returns an object that is nearer to Python's built-in types, or raises a TypeError."""
    shape = shape_of(identifier)
    if (simpler := _simpler(value, shape)) is not None:
        return simpler
    given = "None" if value is None else type(value).__name__
    if shape.kind == Kind.ANY:
        hint = (
            '; give its signature, as in tenon.Typed("fn<i32(str)>", f)' if callable(value) else ""
        )
        raise TypeError(f"Tenon has no type for a {given}{hint}")
    hint = (
        "; see Runtime.implement" if shape.kind == Kind.REF and hasattr(value, "__dict__") else ""
    )
    raise TypeError(f"expected {shape} but got {given}{hint}")
