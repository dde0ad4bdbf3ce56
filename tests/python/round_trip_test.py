"""Random values of every shape must come back from C++ as they went."""

import functools
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import tenon
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import MIRROR
from tenon._shapes import Kind, parse_shape
from tenon._values import class_of_shape
from tenon._variants import make_variant

quickly = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
runtime = tenon.Runtime()
runtime.load(MIRROR)
here = runtime.create("test.Mirror")
other_runtime = tenon.Runtime()
other_runtime.load_isolated(MIRROR)
isolated = other_runtime.create("test.Mirror")

NUMBERS = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"]
texts = st.text(max_size=5) | st.binary(max_size=5).map(
    lambda data: data.decode(errors="surrogateescape")
)


def numbers_of(number):
    bits = int(number[1:])
    if number[0] == "f":
        return st.floats(width=bits, allow_nan=False)
    return (
        st.integers(0, 2**bits - 1)
        if number[0] == "u"
        else st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    )


def times_of(shape):
    if shape.tick.denominator == 10**9:
        spans = st.integers(-(2**62), 2**62).map(lambda ticks: here.fine_delay(f"{ticks}ns"))
        is_date = shape.name == "system_clock"
        return (
            st.integers(0, 10**9 - 1).map(
                lambda ticks: here.date(f"2026-03-01T12:00:00.{ticks:09}Z")
            )
            if is_date
            else spans
        )
    spans = st.integers(-(10**9), 10**9).map(lambda ticks: timedelta(milliseconds=ticks))
    return (
        spans.map(lambda span: datetime(2026, 1, 1, tzinfo=UTC) + span)
        if shape.name == "system_clock"
        else spans
    )


def array_of(shape, numbers):
    made = here.any(tenon.Typed(shape, numbers))
    assert made.tolist() == numbers
    return made


def values_of(shape, depth=0, is_key=False, is_optional=False):
    """Gives values in the form in which Tenon gives them back."""
    part = functools.partial(values_of, depth=depth + 1, is_key=is_key)
    size = 0 if depth > 5 else 3
    match shape.kind:
        case Kind.BOOL:
            return st.booleans()
        case Kind.NUMBER:
            return numbers_of(shape.number)
        case Kind.STRING:
            return texts.map(Path) if shape.name else texts
        case Kind.ENUM:
            return st.sampled_from(list(class_of_shape(shape.id)))
        case Kind.DURATION | Kind.TIME:
            return times_of(shape)
        case Kind.OPTIONAL:
            return st.none() | part(shape.parts[0], is_optional=True)
        case Kind.LIST | Kind.ARRAY:
            length = tenon._native.shape_length(shape.id)
            items = (
                st.lists(part(shape.parts[0]), min_size=length, max_size=length or size)
                if size or length
                else st.just([])
            )
            if shape.kind == Kind.LIST and shape.holds_numbers() and not is_key:
                return items.map(lambda each: array_of(shape, each))
            return items.map(tuple if is_key else list)
        case Kind.SET:
            return (st.frozensets if is_key else st.sets)(
                part(shape.parts[0], is_key=True), max_size=size
            )
        case Kind.MAP:
            return st.dictionaries(
                part(shape.parts[0], is_key=True), part(shape.parts[1]), max_size=size
            )
        case Kind.TUPLE:
            return st.tuples(*map(part, shape.parts))
        case Kind.STRUCT | Kind.RECORD:
            cls = class_of_shape(shape.id)
            return st.builds(cls, **dict(zip(cls._fields_, map(part, shape.parts))))
        case Kind.VARIANT:
            return st.one_of(
                part(each).map(lambda value, i=i: make_variant(value, shape.id, i, is_optional))
                for i, each in enumerate(shape.parts)
            )
        case Kind.REF:
            return st.sampled_from([None, here])
    leaves = (
        st.none()
        | st.booleans()
        | numbers_of("i64")
        | numbers_of("u64")
        | numbers_of("f64")
        | texts
    )
    return st.recursive(
        leaves, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=6
    )


def with_types(value):
    """Equality alone would take 1 for True or for 1.0, and a set for a frozenset."""
    if isinstance(value, tenon.Struct):
        return type(value), [with_types(getattr(value, name)) for name in value._fields_]
    if isinstance(value, dict):
        return {key: with_types(each) for key, each in value.items()}
    if isinstance(value, list | tuple | tenon.Array):
        return type(value), [with_types(each) for each in value]
    return type(value), value


ECHOES = [
    each
    for each in here.members()
    if each.kind == tenon.MemberKind.METHOD
    and each.name != "function"
    and each._shape.parts[:1] == each._shape.parts[1:]
]


@pytest.mark.parametrize("method", ECHOES, ids=lambda each: each.name)
@quickly
@given(data=st.data())
def test_a_value_comes_back_from_a_cpp_type(method, data):
    value = data.draw(values_of(method._shape.parts[0]))
    for mirror in (here,) if method.name == "ref" else (here, isolated):
        assert with_types(getattr(mirror, method.name)(value)) == with_types(value)


keys = st.sampled_from(
    [*NUMBERS, "bool", "str", "enum<Side>:u8{left=1,right=7}", "duration<i64,1/1000>"]
)
leaves = keys | st.sampled_from(
    [
        "path",
        "ref",
        "struct<Pair>{a:i8,b:f64}",
        "time<system_clock,i64,1/1000>",
        "time<steady_clock,i64,1/1000000000>",
    ]
)


def containers_of(inner):
    full = inner.filter(lambda each: not each.startswith(("opt", "ref")))
    return st.one_of(
        inner.map("list<{}>".format),
        inner.map("array<{},2>".format),
        full.map("opt<{}>".format),
        keys.map("set<{}>".format),
        st.builds("map<{},{}>".format, keys, inner),
        st.builds("tuple<{},{}>".format, inner, inner),
        st.builds("variant<{},{}>".format, inner, inner),
        st.builds("expected<{},{}>".format, inner, inner),
        st.builds(
            lambda a, b: f"record<R{len(a)}_{sum((a + b).encode())}>{{first:{a},second:{b}}}",
            inner,
            inner,
        ),
    )


@settings(quickly, max_examples=400)
@given(signature=st.recursive(leaves, containers_of, max_leaves=5), data=st.data())
def test_a_value_of_any_signature_comes_back_from_a_function(signature, data):
    value = data.draw(values_of(parse_shape(signature)))
    seen = []
    function = here.any(
        tenon.Typed(f"fn<{signature}({signature})>", lambda each: seen.append(each) or each)
    )
    assert (
        with_types(function(tenon.Typed(signature, value)))
        == with_types(seen[0])
        == with_types(value)
    )
