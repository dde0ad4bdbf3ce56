"""The fixture `tenon_runtime`, which pytest finds by itself once the package is installed."""

from collections.abc import Iterator

import pytest

from ._runtime import Runtime


@pytest.fixture
def tenon_runtime() -> Iterator[Runtime]:
    """A fresh runtime for each test. An error that has no caller, such as a handler's, fails it."""
    errors: list[BaseException] = []
    with Runtime() as runtime:
        runtime.set_error_handler(errors.append)
        yield runtime
    if errors:
        raise (
            errors[0] if len(errors) == 1 else BaseExceptionGroup("errors without a caller", errors)
        )
