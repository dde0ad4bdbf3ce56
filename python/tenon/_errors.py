"""Tenon's errors as exceptions."""

import enum
from typing import Any

from ._hooks import hook


class Code(enum.IntEnum):
    """What kind of error an Error is. tenon/error.h explains each code."""

    FAILED = 1
    INVALID_ARGUMENT = 2
    NOT_FOUND = 3
    AMBIGUOUS = 4
    ALREADY_EXISTS = 5
    WRONG_TYPE = 6
    OUT_OF_RANGE = 7
    MISMATCH = 8
    WRONG_STATE = 9
    TIMED_OUT = 10
    LIMIT = 11
    NO_MEMORY = 12
    SYSTEM = 13
    BAD_FILE = 14
    NO_MANIFEST = 15
    WRONG_ABI = 16
    WRONG_ARCHITECTURE = 17
    LINK_FAILED = 18
    MISSING_DEPENDENCY = 19
    CYCLIC_DEPENDENCY = 20
    INIT_FAILED = 21
    CRASHED = 22
    DISCONNECTED = 23
    DENIED = 24


class Error(Exception):
    """An error of Tenon, or an exception that has escaped a plugin's code."""

    def __init__(self, message: str, code: int = Code.FAILED) -> None:
        super().__init__(message)
        # A plugin may raise a code that this version does not know.
        self.code: int = Code(code) if code in _CODES else code

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.code), vars(self)


class WrongTypeError(Error, TypeError):
    pass


class InvalidArgumentError(Error, TypeError, ValueError):
    pass


class OutOfRangeError(Error, ValueError):
    pass


class NotFoundError(Error, LookupError):
    pass


class TimedOutError(Error, TimeoutError):
    pass


class MemberError(Error, AttributeError):
    pass


_CODES = frozenset(Code)
_CLASSES: dict[int, type[Error]] = {
    Code.WRONG_TYPE: WrongTypeError,
    Code.INVALID_ARGUMENT: InvalidArgumentError,
    Code.OUT_OF_RANGE: OutOfRangeError,
    Code.NOT_FOUND: NotFoundError,
    Code.TIMED_OUT: TimedOutError,
}


@hook
def make_error(code: int, message: str) -> Error:
    """Returns an Error that is also the built-in exception which Python raises in such a case."""
    return _CLASSES.get(code, Error)(message, code)


@hook
def describe_exception(exception: BaseException) -> tuple[int, str]:
    """Returns the code and the message that C++ sees of a Python exception."""
    try:
        text = str(exception)
    except Exception:  # noqa: BLE001 - The exception itself must still get through.
        text = ""
    if isinstance(exception, Error):
        return exception.code, text
    name = type(exception).__name__
    return Code.FAILED, f"{name}: {text}" if text else name


@hook
def name_of_callable(function: object) -> str:
    function = getattr(function, "__wrapped__", function)
    return getattr(function, "__qualname__", type(function).__name__)
