"""For each count on standard input, uses a counter that often and prints the nanoseconds it took.

Usage: loops.py BUILD_DIRECTORY BINDING call|property
"""

import importlib
import os
import sys
import threading
import timeit
from typing import Any


def make_counter(build: str, binding: str) -> Any:
    here = f"{build}/bench/python"
    sys.path[:0] = [here, f"{build}/python"]
    if binding == "tenon":
        runtime = importlib.import_module("tenon").Runtime()
        runtime.load(f"{here}/libbench_counter.so")
        return runtime.create("Counter")
    if binding == "gobject":
        os.environ["GI_TYPELIB_PATH"] = here
        importlib.import_module("gi").require_version("Bench", "1")
        return importlib.import_module("gi.repository.Bench").Counter()
    return importlib.import_module(f"with_{binding}").Counter()


def main(build: str, binding: str, work: str) -> None:
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    made = make_counter(build, binding)
    # PyGObject keeps the properties in an object of their own, which is looked up only once.
    counter = made.props if (binding, work) == ("gobject", "property") else made
    statement, expected = {"call": ("counter.add(1, 2)", 3), "property": ("counter.value", 7)}[work]
    if eval(statement) != expected:
        sys.exit(f"{statement} is wrong with {binding}")
    timer = timeit.Timer(statement, setup="counter = given", globals={"given": counter})
    for line in sys.stdin:
        os.write(sys.stdout.fileno(), b"%d\n" % round(timer.timeit(int(line)) * 1e9))


if __name__ == "__main__":
    main(*sys.argv[1:])
