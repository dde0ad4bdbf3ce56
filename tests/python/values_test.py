import array
import collections
import copy
import dataclasses
import enum
import pickle
import types
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction
from pathlib import Path

import numpy
import pytest
import tenon
from support import ECHO, finish_script, start_script

READING = {
    "sensor": "lidar",
    "at": timedelta(milliseconds=10),
    "position": [1, 2],
    "from": "Search",
}
MASKED = numpy.ma.array([1, -999], "f", mask=[False, True])
LOOP = []
LOOP.append(LOOP)


@pytest.fixture
def module(runtime, mirror):
    return runtime.plugin("mirror").module


@pytest.mark.parametrize(
    ("method", "value", "message"),
    [
        ("i8", 128, "128 does not fit i8"),
        ("u64", -1, "-1 does not fit u64"),
        ("u64", 2**64, "an integer of more than 64 bits does not fit u64"),
        ("i32", 1.5, "1.5 does not fit i32"),
        ("i32", True, "expected i32 but got bool"),
        ("i32", "1", "expected i32 but got str"),
        ("i32", None, "expected i32 but got None"),
        ("i64", numpy.timedelta64(5, "ns"), "expected i64 but got timedelta64"),
        ("bool", 1, "expected bool but got int"),
        ("f32", 1e300, "does not fit f32"),
        ("f64", 2**53 + 1, "does not fit f64"),
        ("f64", 2**70 + 1, "does not fit f64"),
        ("f64", Fraction(1, 3), "expected f64 but got Fraction"),
        ("str", "\ud800", "surrogates not allowed"),
        ("str", 5, "expected str but got int"),
        ("mode", "Serch", "Serch is not a Mode; use one of"),
        ("colour", 3, "3 is not a test.Colour"),
        ("bytes", [1, 256], "element 1: 256 does not fit u8"),
        ("bytes", numpy.array([1, 256]), "element 1: 256 does not fit u8"),
        ("bytes", "text", "expected list<u8> but got str"),
        ("samples", iter([1.0]), "expected list<f32> but got list_iterator"),
        ("samples", numpy.array([1j]), "element 0: expected f32 but got complex128"),
        ("samples", MASKED, "C++ would not see which numbers are masked"),
        ("negate", MASKED, "C++ would not see which numbers are masked"),
        ("any", MASKED, "C++ would not see which numbers are masked"),
        ("f64", MASKED[1], "C++ would not see which numbers are masked"),
        ("command", {"distance": "far"}, "alternative Move: field distance: expected f64"),
        ("command", numpy.array([1e300]), "does not fit f32"),
        ("words", ["one"], "expected 2 elements but got 1"),
        ("numbers", [1, 1], "occurs twice"),
        ("reading", {"sensor": "lidar", "at": timedelta()}, "field position is missing"),
        ("reading", READING | {"sped": 1}, "Reading has no field 'sped'; did you mean speed?"),
        ("reading", READING | {"from_": "Idle"}, "field from is given twice"),
        (
            "reading",
            READING | {"position": [1, 2, 3]},
            "field position: expected 2 elements but got 3",
        ),
        (
            "tracks",
            {"a": [READING | {"at": 10}]},
            "key 'a': element 0: field at: expected a timedelta but got int",
        ),
        ("tracks", [("a", []), ("a", [])], "the key 'a' occurs twice"),
        (
            "delay",
            timedelta(microseconds=1500),
            "is not a whole number of the ticks of duration<i64,1/1000>",
        ),
        ("fine_delay", timedelta.max, "does not fit"),
        ("date", timedelta(), "expected a datetime but got timedelta"),
        ("command", object(), "this object fits no alternative"),
        ("command", tenon.Alternative("Go", {}), "Go is no alternative"),
        ("any", object(), "Tenon has no type for a object"),
        ("any", print, "give its signature"),
        ("any", LOOP, "values nest 512 deep at most"),
        ("ref", types.SimpleNamespace(), "see Runtime.implement"),
        ("function", 3, "expected fn<i32(i32)> but got int"),
        ("negate", [1.0], "this list is not a buffer"),
        ("negate", numpy.zeros(2), "has elements of float64"),
        ("negate", numpy.zeros(4, "f")[::2], "is not contiguous"),
        ("negate", memoryview(bytes(4)).cast("f"), "is read-only"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_a_value_that_does_not_fit_is_refused_by_name(mirror, method, value, message):
    with pytest.raises(tenon.Error) as caught:
        getattr(mirror, method)(value)
    assert message in str(caught.value)
    assert method == "numbers" or str(caught.value).startswith(
        f"cannot call test.Mirror.{method}: argument 1: "
    )


def test_a_struct_is_a_dataclass_that_also_accepts_a_dict(mirror, module):
    reading = mirror.reading(READING)
    assert reading == module.Reading(
        "lidar", timedelta(milliseconds=10), [1, 2], module.Mode.Search
    )
    assert (reading.position, reading.speed, reading.from_) == (
        [1.0, 2.0],
        None,
        module.Mode.Search,
    )
    assert mirror.reading(dataclasses.replace(reading, speed=2)).speed == 2.0
    assert (
        repr(mirror.point({"x": 1, "y": 2, "colour": "Red"}))
        == "Point(x=1.0, y=2, colour=<Colour.Red: -1>)"
    )
    with pytest.raises(AttributeError):
        reading.sped = 1
    with pytest.raises(TypeError, match="expected Reading but got Move"):
        mirror.reading(module.Move(1))


def test_pythons_own_records_and_enums_are_accepted(mirror, module):
    colour = enum.IntEnum("Colour", "Green Red")
    expected = module.Point(1, 2, module.Colour.Green)
    for kind in (
        collections.namedtuple("P", "x y colour"),
        dataclasses.make_dataclass("P", ["x", "y", "colour"]),
        types.SimpleNamespace,
        collections.OrderedDict,
    ):
        assert mirror.point(kind(x=1, y=2, colour=colour.Green)) == expected


def test_enums(mirror, module):
    assert issubclass(module.Mode, enum.Enum)
    assert [each.name for each in module.Mode] == ["Idle", "Search", "None_", "name"]
    assert mirror.mode("None") is mirror.mode(2) is module.Mode.None_
    flags = mirror.access(module.Access.Read | module.Access.Run)
    assert flags.value == 5 and module.Access.Run in flags and module.Access.Write not in flags
    with pytest.raises(TypeError, match="expected Mode but got Colour"):
        mirror.mode(module.Colour.Red)


def test_flags_can_be_masked(mirror, module):
    flags = mirror.access(3)
    assert flags.name == "Read|Write" and flags & module.Access.Write is module.Access.Write
    assert flags & ~module.Access.Read is flags ^ module.Access.Read is module.Access.Write
    assert not flags & module.Access.Run and module.Mode.Idle
    assert mirror.mode(module.Mode.None_.name) is module.Mode.None_


@pytest.mark.parametrize("text", ["", "logs/", "./a", "a//b"])
def test_a_path_goes_back_as_cpp_spelt_it(mirror, text):
    path = mirror.file(text)
    assert path == Path(text) and mirror.str(path) == mirror.str(copy.deepcopy(path)) == text
    assert mirror.str(path / "c") == str(Path(text) / "c")


def test_arithmetic_keeps_nanoseconds(mirror):
    half, second = mirror.fine_delay("500ns"), timedelta(seconds=1)
    assert half and half.total_seconds() == 5e-7 and second / half == second // half == 2_000_000
    assert half + half == 2 * half == abs(-half) * 2.0 == timedelta(microseconds=1)
    assert (second - half) % second + half == second and half / 2 == half // 2 == mirror.fine_delay(
        "250ns"
    )
    date = mirror.date("2026-03-01T12:00:00.0000005Z")
    assert (
        date - datetime(2026, 3, 1, 12, tzinfo=UTC)
        == half
        == (date + half) - date
        == date - (date - half)
    )


def test_a_time_keeps_its_nanoseconds_in_another_zone(mirror):
    date, zone = mirror.date("2026-03-01T12:00:00.0000005Z"), timezone(timedelta(hours=2))
    there = date.astimezone(zone)
    assert mirror.date(there) == date == there.replace(hour=1).replace(hour=14)
    assert (there + timedelta(hours=1)).hour == 15 and (there - timedelta(hours=1)).tzinfo == zone


def test_a_deep_ambiguous_variant_is_refused_at_once(mirror):
    expression = {"of": 1}
    for _ in range(60):
        expression = {"of": {"terms": [expression]}}
    with pytest.raises(tenon.Error, match="fits several alternatives"):
        mirror.evaluate(expression)


def test_paths_and_strings(mirror):
    assert mirror.file("a/b.txt") == mirror.file(Path("a/b.txt")) == Path("a/b.txt")
    assert (mirror.str(Path("a/b")), mirror.stem(Path("a/b.txt"))) == ("a/b", "b")
    assert mirror.str(b"\xff\0z").encode(errors="surrogateescape") == b"\xff\0z"


def test_times_keep_their_nanoseconds(mirror):
    assert type(mirror.delay("1.5s")) is timedelta and mirror.delay("1.5s") == timedelta(
        seconds=1.5
    )
    fine = mirror.fine_delay("1500ns")
    assert isinstance(fine, timedelta) and fine.exact == Fraction(1500, 10**9)
    assert timedelta(microseconds=1) < fine == mirror.fine_delay(fine) == mirror.any(fine)
    assert mirror.real_delay(timedelta(seconds=0.1)) == timedelta(seconds=0.1)
    date = mirror.date("2026-03-01T12:00:00.000000001Z")
    assert date > datetime(2026, 3, 1, 12, tzinfo=UTC) and mirror.date(date) == date
    local = datetime(2026, 3, 1, 12)  # noqa: DTZ001
    assert mirror.date(local) == local.astimezone(UTC)
    with pytest.raises(
        ValueError, match="the result of test.Mirror.forever: .* do not fit a timedelta"
    ):
        mirror.forever()


def test_a_variant_is_bare_unless_that_would_lose_its_alternative(mirror, module):
    for value in (None, True, 5, 2.5, "text", module.Stop(), module.Move(1), ["a"]):
        assert repr(mirror.command(value)) == repr(
            value if value != module.Move(1) else module.Move(1.0)
        )
    assert mirror.command(tenon.Alternative("i64", 5)) == tenon.Alternative("i64", 5)
    assert mirror.command({"distance": 2}) == module.Move(2) and mirror.command({}) == module.Stop()
    assert mirror.command([1.5]) == [1.5]
    assert mirror.maybe_command(None) is None
    assert mirror.maybe_command(tenon.Alternative("tuple<>", None)) == tenon.Alternative(
        "tuple<>", None
    )
    with pytest.raises(ValueError, match="alternative i32: 1099511627776 does not fit i32"):
        mirror.command(tenon.Alternative("i32", 2**40))
    assert mirror.command(2**40) == tenon.Alternative("i64", 2**40)


def test_arrays_pass_without_a_copy(mirror):
    samples = numpy.arange(6, dtype="f")
    assert mirror.address(samples) == mirror.address(samples.reshape(2, 3)) == samples.ctypes.data
    plain = array.array("f", [1, 2])
    assert mirror.address(plain) == plain.buffer_info()[0]
    mirror.negate(samples[1:3])
    assert samples.tolist() == [0, -1, -2, 3, 4, 5]
    result = mirror.samples(samples)
    assert mirror.address(result) == numpy.asarray(result).ctypes.data
    assert (
        numpy.asarray(result).dtype == numpy.float32 and not numpy.asarray(result).flags.writeable
    )
    assert (len(result), result[-1], result[:2], 3 in result) == (6, 5, [0, -1], True)


def test_other_arrays_are_converted(mirror):
    square = numpy.arange(4, dtype="f").reshape(2, 2)
    unaligned = numpy.frombuffer(b"\0" + square.tobytes(), "f", offset=1)
    for given in (
        square.astype("d"),
        square.astype(">f4"),
        square.astype("e"),
        square.astype("i1"),
        unaligned,
        range(4),
    ):
        assert mirror.samples(given) == [0, 1, 2, 3]
    assert mirror.samples(square.T) == [0, 2, 1, 3] and mirror.samples(square[0][::-1]) == [1, 0]
    assert mirror.bytes(b"ab") == b"ab" and mirror.samples([]) == []
    assert mirror.bits(numpy.array([True, False])) == [True, False]
    assert (
        mirror.i8(numpy.int64(3)),
        mirror.f64(numpy.float32(0.5)),
        mirror.bool(numpy.True_),
    ) == (3, 0.5, True)


def test_any_keeps_the_rows_of_an_array(mirror):
    square = numpy.arange(4).reshape(2, 2)
    assert mirror.any(square) == mirror.any(memoryview(square)) == [[0, 1], [2, 3]]
    assert mirror.samples(numpy.ma.array([1, 2])) == [1, 2]


def test_numpys_scalars_choose_an_alternative_as_pythons_do(mirror):
    assert repr([mirror.command(numpy.int64(5)), mirror.command(numpy.float32(2))]) == "[5, 2.0]"


def test_a_change_to_a_propertys_copy_is_refused(counter):
    counter.presets = {"a": [counter.limits]}
    with pytest.raises(AttributeError, match=r"Limits.low: .* dataclasses.replace"):
        counter.limits.low = 1
    with pytest.raises(TypeError, match="a change would be lost"):
        counter.presets["b"] = []
    with pytest.raises(TypeError, match="a change would be lost"):
        counter.get("presets")["a"].append(counter.limits)
    with pytest.raises(TypeError, match="a change would be lost"):
        counter.presets["a"] += [counter.limits]
    with pytest.raises(AttributeError):
        counter.marks.add(1)
    counter.presets |= {"b": []}
    counter.marks |= {1}
    changed = copy.deepcopy(counter.presets)
    changed["b"].append(dataclasses.replace(counter.limits, low=1))
    counter.presets = changed
    assert (counter.presets, counter.marks, len(counter.presets["a"])) == (changed, {1}, 1)


def test_a_callback_gets_values_and_may_fill_a_buffer(mirror, module):
    seen = []
    assert mirror.call_with_values(lambda *given: seen.extend(given) or Path("a")) == "a"
    assert seen == [module.Mode.Search, timedelta(seconds=3), {1}]

    def double(numbers):
        seen[:] = [numpy.asarray(numbers)]
        seen[0] *= 2

    assert mirror.lend(double) == seen[0].tolist() == [2, 4]


def test_any_keeps_types_and_takes_a_signature(mirror, module):
    values = [
        module.Mode.Search,
        module.Move(1),
        timedelta(days=1),
        datetime(2026, 3, 1, tzinfo=UTC),
    ]
    assert mirror.any(values) == values
    assert numpy.asarray(mirror.any(tenon.Typed("list<f32>", [1, 2]))).dtype == numpy.float32
    assert mirror.any(tenon.Typed("fn<i32(str)>", len))("four") == 4


def test_values_can_be_copied_and_pickled(mirror):
    values = [
        mirror.reading(READING),
        mirror.samples([1]),
        mirror.fine_delay("1ns"),
        mirror.access(5),
    ]
    assert pickle.loads(pickle.dumps(values)) == copy.deepcopy(values) == values


def test_boxes_and_functions_come_back(runtime):
    runtime.load(ECHO)
    echo = runtime.create("test.Mirror")
    ledger = echo.record(echo.record(None, "one"), "two")
    assert (echo.entries(ledger), type(ledger)) == (2, tenon.Box)
    twice = echo.twice(lambda text, number: f"{text}{number}")
    assert (twice("a", 1), repr(twice)) == ("a11", "<tenon.Function str(str,i32)>")


def test_numpy_is_not_imported():
    assert (
        finish_script(
            start_script("runtime.create('lab.Counter').limits; print('numpy' in sys.modules)")
        )
        == "False\n"
    )
