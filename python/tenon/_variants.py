"""Chooses the alternatives of variants.

A variant is its bare value wherever that value's Python type leads back to the same alternative.
"""

import dataclasses
import os
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from datetime import datetime, timedelta
from typing import Any

from . import _native
from ._hooks import hook
from ._shapes import STRUCTS, Kind, Shape, shape_of
from ._times import is_date
from ._values import Array, Enum, Struct, as_scalar


@dataclasses.dataclass(frozen=True)
class Alternative:
    """A value of a variant, together with the name of its alternative."""

    name: str
    value: Any


_TYPES: dict[Kind, Any] = {
    Kind.BOOL: bool,
    Kind.SET: AbstractSet,
    Kind.MAP: Mapping,
    Kind.TUPLE: tuple,
    Kind.ARRAY: list,
    Kind.DURATION: timedelta,
}


def _suits(value: object, shape: Shape) -> bool:
    kind = shape.kind
    if kind == Kind.NUMBER:
        return isinstance(value, float) if shape.is_float else type(value) is int
    if kind == Kind.STRING:
        return isinstance(value, os.PathLike if shape.name else str)
    if kind in (Kind.ENUM, *STRUCTS):
        return isinstance(value, Enum | Struct) and value._shape.name == shape.name
    if kind == Kind.LIST:
        return isinstance(value, Array if shape.holds_numbers() else list)
    if kind == Kind.TIME:
        return isinstance(value, datetime if is_date(shape) else timedelta)
    if kind == Kind.TUPLE and not shape.parts:
        return value is None
    if kind == Kind.REF:
        is_object = isinstance(value, _native.hooks["Object"])
        return is_object and (not shape.name or _native.object_is(value, shape.name))
    if kind == Kind.FUNCTION:
        return callable(value)
    if kind == Kind.BOX:
        return isinstance(value, _native.hooks["Box"])
    return isinstance(value, _TYPES.get(kind, ()))


def _suited(value: object, shape: Shape) -> list[int]:
    if shape.name == "expected":
        return [0]
    return [i for i, part in enumerate(shape.parts) if _suits(value, part)]


@hook
def alternatives_for(value: object, identifier: int) -> tuple[object, list[int], list[int]]:
    """Returns the bare value, the alternatives that suit its type, and the others to try."""
    shape = shape_of(identifier)
    if isinstance(value, Alternative):
        if value.name not in shape.labels:
            raise ValueError(
                f"{value.name} is no alternative; use one of {', '.join(shape.labels)}"
            )
        return value.value, [shape.labels.index(value.name)], []
    if hasattr(value, "dtype") and (scalar := as_scalar(value)) is not None:
        value = scalar
    suited = _suited(value, shape)
    others = [i for i in range(len(shape.parts)) if i not in suited and shape.name != "expected"]
    return value, suited, others


@hook
def make_variant(value: object, identifier: int, index: int, is_optional: bool) -> object:
    shape = shape_of(identifier)
    part = shape.parts[index]
    if part.kind == Kind.TUPLE and not part.parts:
        value = None
    is_plain = _suited(value, shape)[:1] == [index]
    if is_plain and not isinstance(value, Alternative) and not (is_optional and value is None):
        return value
    return Alternative(shape.labels[index], value)
