"""Converts durations and times, without losing what is finer than a microsecond."""

import math
import numbers
import struct
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any

from ._hooks import hook
from ._shapes import Kind, Shape, shape_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class _Precise:
    """Compares, adds and subtracts by `exact`."""

    _exact: Fraction | None = None

    @property
    def exact(self) -> Fraction:
        """The number of seconds, which for a time counts from 1970."""
        return _seconds_in(self)

    def _compare(self, other: object, method: str) -> Any:
        kind = datetime if isinstance(self, datetime) else timedelta
        if not isinstance(other, kind) or getattr(other, "tzinfo", UTC) is None:
            return NotImplemented
        return getattr(self.exact, method)(_seconds_in(other))

    def __eq__(self, other: object) -> Any:
        return self._compare(other, "__eq__")

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    def __lt__(self, other: Any) -> Any:
        return self._compare(other, "__lt__")

    def __le__(self, other: Any) -> Any:
        return self._compare(other, "__le__")

    def __gt__(self, other: Any) -> Any:
        return self._compare(other, "__gt__")

    def __ge__(self, other: Any) -> Any:
        return self._compare(other, "__ge__")

    def __add__(self, other: Any) -> Any:
        is_date = isinstance(self, datetime)
        if not isinstance(other, timedelta if is_date else timedelta | datetime):
            return NotImplemented
        total = _with_seconds(
            self.exact + _seconds_in(other), is_date or isinstance(other, datetime)
        )
        return _in_zone_of(self if is_date else other, total)

    def __radd__(self, other: Any) -> Any:
        return self.__add__(other)

    def __sub__(self, other: Any) -> Any:
        return _difference(self, other)

    def __rsub__(self, other: Any) -> Any:
        return _difference(other, self)

    def __hash__(self) -> int:
        return super().__hash__() if self._exact is None else hash(self._exact)

    def __repr__(self) -> str:
        rest = (self.exact * 10**6) % 1 * 1000
        return f"{super().__repr__()[:-1]}, nanoseconds={float(rest):g})"

    def __reduce_ex__(self, protocol: Any) -> Any:
        return _with_seconds, (self.exact, isinstance(self, datetime))


class PreciseTimedelta(_Precise, timedelta):
    """A duration that is not a whole number of microseconds. Scaling it rounds to nanoseconds."""

    def total_seconds(self) -> float:
        return float(self.exact)

    def __bool__(self) -> bool:
        return self.exact != 0

    def __neg__(self) -> Any:
        return _with_seconds(-self.exact, False)

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return _with_seconds(abs(self.exact), False)

    def __mul__(self, factor: Any) -> Any:
        if not isinstance(factor, int | float | Fraction):
            return NotImplemented
        return _with_seconds(round(self.exact * Fraction(factor), 9), False)

    def __rmul__(self, factor: Any) -> Any:
        return self.__mul__(factor)

    def __truediv__(self, other: Any) -> Any:
        if isinstance(other, timedelta):
            return float(self.exact / _seconds_in(other))
        return self * (1 / Fraction(other)) if isinstance(other, int | float) else NotImplemented

    def __rtruediv__(self, other: Any) -> Any:
        return (
            float(_seconds_in(other) / self.exact)
            if isinstance(other, timedelta)
            else NotImplemented
        )

    def __floordiv__(self, other: Any) -> Any:
        if isinstance(other, numbers.Integral):
            return _with_seconds(Fraction(self.exact * 10**9 // int(other), 10**9), False)
        return _divide(self, other)[0]

    def __rfloordiv__(self, other: Any) -> Any:
        return _divide(other, self)[0]

    def __mod__(self, other: Any) -> Any:
        return _divide(self, other)[1]

    def __rmod__(self, other: Any) -> Any:
        return _divide(other, self)[1]

    def __divmod__(self, other: Any) -> Any:
        return _divide(self, other)

    def __rdivmod__(self, other: Any) -> Any:
        return _divide(other, self)


class PreciseDatetime(_Precise, datetime):
    """A time that is not a whole number of microseconds."""

    def astimezone(self, tz: Any = None) -> Any:
        return self._with_rest(self._plain().astimezone(tz))

    def replace(self, *fields: Any, **named: Any) -> Any:
        made = self._plain().replace(*fields, **named)
        return made if "microsecond" in named else self._with_rest(made)

    def _plain(self) -> datetime:
        return datetime.combine(self.date(), self.timetz())

    def _with_rest(self, plain: datetime) -> Any:
        """Adds this time's fraction of a microsecond to another time."""
        if self._exact is None:
            return plain
        made: Any = PreciseDatetime.combine(plain.date(), plain.timetz())
        made._exact = _seconds_in(plain) + self._exact % Fraction(1, 10**6)
        return made


def _in_zone_of(operand: object, result: Any) -> Any:
    zone = getattr(operand, "tzinfo", None)
    return result.astimezone(zone) if zone and isinstance(result, datetime) else result


def _seconds_in(time: Any) -> Fraction:
    if isinstance(time, _Precise) and time._exact is not None:
        return time._exact
    # Python takes a datetime without a time zone for local time.
    span = datetime.__sub__(time.astimezone(UTC), _EPOCH) if isinstance(time, datetime) else time
    seconds = Fraction(timedelta.__floordiv__(span, _MICROSECOND), 10**6)
    # The subclasses of pandas keep their nanoseconds in these attributes.
    rest = (
        0
        if isinstance(time, _Precise)
        else getattr(time, "nanoseconds", getattr(time, "nanosecond", 0))
    )
    return seconds + Fraction(rest, 10**9)


def _with_seconds(seconds: Fraction, is_date: bool) -> Any:
    microseconds = seconds * 10**6
    span = timedelta(microseconds=math.floor(microseconds))
    if microseconds.denominator == 1:
        return _EPOCH + span if is_date else span
    made: Any
    if is_date:
        made = PreciseDatetime.combine((_EPOCH + span).date(), (_EPOCH + span).timetz())
    else:
        made = PreciseTimedelta(span.days, span.seconds, span.microseconds)
    made._exact = seconds
    return made


def _difference(left: object, right: object) -> Any:
    starts_at_date = isinstance(left, datetime)
    rights = (timedelta, datetime) if starts_at_date else (timedelta,)
    if not isinstance(left, timedelta | datetime) or not isinstance(right, rights):
        return NotImplemented
    gives_date = starts_at_date and isinstance(right, timedelta)
    return _in_zone_of(left, _with_seconds(_seconds_in(left) - _seconds_in(right), gives_date))


def _divide(left: object, right: object) -> tuple[int, timedelta]:
    if not isinstance(left, timedelta) or not isinstance(right, timedelta):
        raise TypeError("only two durations can be divided with a remainder")
    quotient, rest = divmod(_seconds_in(left), _seconds_in(right))
    return quotient, _with_seconds(rest, False)


def is_date(shape: Shape) -> bool:
    """Only the system clock has dates. A time of another clock is a duration since its epoch."""
    return shape.kind == Kind.TIME and shape.name == "system_clock"


def _float_ticks(seconds: Fraction, shape: Shape) -> float:
    ticks = float(seconds / shape.tick)
    return float(struct.unpack("f", struct.pack("f", ticks))[0]) if shape.number == "f32" else ticks


def signature_of_time(time: timedelta | datetime) -> str:
    microseconds = _seconds_in(time) * 10**6
    tick = "1/1000000" if microseconds.denominator == 1 else "1/1000000000"
    unit = f"i64,{tick}" if (microseconds * 1000).denominator == 1 else "f64,1/1"
    return f"time<system_clock,{unit}>" if isinstance(time, datetime) else f"duration<{unit}>"


@hook
def ticks_of(time: object, identifier: int) -> int | float:
    shape = shape_of(identifier)
    wanted = datetime if is_date(shape) else timedelta
    if not isinstance(time, wanted):
        raise TypeError(f"expected a {wanted.__name__} but got {type(time).__name__}")
    if shape.is_float:
        return _float_ticks(_seconds_in(time), shape)
    ticks = _seconds_in(time) / shape.tick
    if ticks.denominator != 1:
        raise ValueError(f"{time} is not a whole number of the ticks of {shape}")
    return int(ticks)


@hook
def make_time(ticks: float, identifier: int) -> object:
    shape = shape_of(identifier)
    try:
        seconds = Fraction(ticks) * shape.tick
        # A float such as 0.1 stands for the round number that would give the same float.
        rounded = Fraction(round(seconds * 10**6), 10**6)
        if shape.is_float and _float_ticks(rounded, shape) == ticks:
            seconds = rounded
        return _with_seconds(seconds, is_date(shape))
    except (OverflowError, ValueError):
        wanted = "datetime" if is_date(shape) else "timedelta"
        raise ValueError(f"{ticks} ticks of {shape} do not fit a {wanted}") from None
