"""Gives the compiled module the functions and classes that it calls by name."""

from collections.abc import Callable
from typing import TypeVar

from . import _native

T = TypeVar("T", bound=Callable[..., object])


def hook(definition: T) -> T:
    _native.hooks[definition.__name__] = definition
    return definition
