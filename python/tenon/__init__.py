"""Makes every Tenon plugin a Python library, with no binding code.

import tenon

runtime = tenon.Runtime()
plugin = runtime.load("build/libtally.so")
tally = runtime.create("demo.Tally")
tally.add(2)
plugin.reload()  # `tally` keeps its state, and runs the new code.
"""

from . import _read_only  # noqa: F401 - The compiled module finds its classes as hooks.
from ._errors import Code, Error
from ._members import MemberInfo, MemberKind
from ._objects import Box, Function, Object, Weak
from ._plugins import Holder, HolderKind, Plugin, Report, Watch
from ._queues import Future, Queue
from ._remote import Remote, Server, TlsFiles
from ._runtime import Runtime
from ._signals import Connection, Signal
from ._times import PreciseDatetime, PreciseTimedelta
from ._types import Type
from ._values import Array, Enum, Struct, Typed
from ._variants import Alternative

__all__ = [
    "Alternative",
    "Array",
    "Box",
    "Code",
    "Connection",
    "Enum",
    "Error",
    "Function",
    "Future",
    "Holder",
    "HolderKind",
    "MemberInfo",
    "MemberKind",
    "Object",
    "Plugin",
    "PreciseDatetime",
    "PreciseTimedelta",
    "Queue",
    "Remote",
    "Report",
    "Runtime",
    "Server",
    "Signal",
    "Struct",
    "TlsFiles",
    "Type",
    "Typed",
    "Watch",
    "Weak",
]

for _name in __all__:
    globals()[_name].__module__ = __name__
