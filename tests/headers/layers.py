"""Checks the sources against the table of layers in docs/architecture.md, and for cycles.

A file depends on another if it includes that file, declares a class that the file defines, or
names a tn_* function that the file defines. So a cycle cannot be hidden behind a forward
declaration or the C API. A module is a header together with the source of the same name.

Usage: layers.py [TOP_OF_CHECKOUT]
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

C_API = {"the C API", "the C detail"}
CXX_API = {"the C++ API", "the C++ detail"}
PUBLIC = {"the C API", "the C++ API"}

# These modules are header-only, or are compiled into each binary that uses them.
SHARED_BASE = {f"src/base/{name}.hpp" for name in ("deadline", "failure", "fork", "futex", "limits", "mutex", "suggest")}

BRIDGE = {"src/base/bridge.hpp"}

# This says what each part outside libtenon may include besides itself. A single file counts too.
OUTSIDE_LIBTENON = {
    "the C API": C_API,
    "the C detail": C_API,
    "the C++ API": C_API | CXX_API,
    "the C++ detail": C_API | CXX_API,
    "src/jit": PUBLIC | SHARED_BASE,
    "src/remote": PUBLIC | SHARED_BASE | BRIDGE | {"include/tenon/detail/handle.hpp", "src/base/descriptor.hpp"},
    "src/cli": PUBLIC | SHARED_BASE | BRIDGE | {"src/remote/child.hpp", "src/base/platform/heap.hpp"},
    "examples": PUBLIC,
    "bench": PUBLIC,
}

# libtenon may include the C API anywhere, but the C++ API only here.
CXX_API_IN_LIBTENON = {
    ("src/base/failure.hpp", "include/tenon/error.hpp"),
    ("src/reload/watcher.cpp", "include/tenon/source.hpp"),
}

# A build compiles this file instead of jit/x86/, so it defines the same functions.
ALTERNATIVE_BACK_END = Path("src/jit/portable.cpp")

STANDARD_C = {
    f"{name}.h"
    for name in """assert ctype errno fenv float inttypes limits locale math setjmp signal stdalign
    stdarg stdbool stddef stdint stdio stdlib string time uchar wchar wctype""".split()
}

COMMENT_OR_STRING = re.compile(r'//.*|"(?:\\.|[^"\\\n])*"')
# A name with a space in it is no file, but a message that is meant to stop the compiler.
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>" ]+)[>"]', re.MULTILINE)
CLASS_KEY = r"(?:class|struct) (?:\w+\(.*?\)+ |TN_\w+ )*"
CLASS_DEFINITION = re.compile(CLASS_KEY + r"(?:\w+::)*(\w+)(?: final)?(?:\s+:[^;{]*)? \{")
CLASS_DECLARATION = re.compile(CLASS_KEY + r"(\w+);")
FUNCTION_DEFINITION = re.compile(r"^\w[\w *]*?\b(tn_\w+)\([^;{]*\{", re.MULTILINE)


class Dependency(NamedTuple):
    source: Path
    verb: str
    target: Path

    def __str__(self) -> str:
        return f"{self.source} {self.verb} {self.target}"


def part_of(path: Path) -> str:
    if path.parts[0] == "include":
        language = "C" if path.suffix == ".h" else "C++"
        return f"the {language} {'detail' if 'detail' in path.parts else 'API'}"
    return "/".join(path.parts[: 2 if path.parts[0] == "src" else 1])


def read_rules() -> dict[str, set[str]]:
    """Returns what each part may depend on. A folder of libtenon may use lower layers only."""
    page = Path("docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"^\| (\d+) \| `(\w+)/` \|", page, re.MULTILINE)
    layers = {f"src/{folder}": int(number) for number, folder in rows}
    return OUTSIDE_LIBTENON | {
        folder: C_API | {other for other in layers if layers[other] < layer}
        for folder, layer in layers.items()
    }


def resolve(source: Path, name: str) -> Path | None:
    for directory in (source.parent, Path("include"), Path("src")):
        if (target := Path(os.path.relpath(directory / name))).is_file():
            return target
    return None


def uses_without_including(files: dict[Path, str]) -> Iterator[Dependency]:
    """Finds forward declarations and calls of the C API among the files of one binary."""
    code = {path: COMMENT_OR_STRING.sub("", text) for path, text in files.items()}
    classes = {path: set(CLASS_DEFINITION.findall(text)) for path, text in code.items()}
    functions = {
        name: path
        for path, text in code.items()
        if path != ALTERNATIVE_BACK_END
        for name in FUNCTION_DEFINITION.findall(text)
    }
    for source, text in code.items():
        own = classes[source] | classes.get(source.with_suffix(".cpp"), set())
        for name in sorted(set(CLASS_DECLARATION.findall(text)) - own):
            for target in (path for path in code if name in classes[path]):
                yield Dependency(source, f"declares {name} of", target)
        if source != ALTERNATIVE_BACK_END:
            for name in sorted(set(re.findall(r"\btn_\w+", text)) & functions.keys()):
                yield Dependency(source, f"calls {name} of", functions[name])


def find_cycle(dependencies: list[Dependency], unit_of: Callable[[Path], Path]) -> list[Dependency]:
    """Returns the dependencies that make one cycle among the units, or an empty list."""
    graph: dict[Path, dict[Path, Dependency]] = defaultdict(dict)
    for each in dependencies:
        if unit_of(each.source) != unit_of(each.target):
            graph[unit_of(each.source)].setdefault(unit_of(each.target), each)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        units = error.args[1][::-1]
        return [graph[unit][following] for unit, following in pairwise(units)]
    return []


def find_mistakes() -> Iterator[str]:
    rules = read_rules()
    files = {
        path: path.read_text("utf-8")
        for top in ("include", "src", "examples", "bench")
        for path in sorted(Path(top).rglob("*"))
        if {".h", ".c", ".hpp", ".cpp"} & set(path.suffixes)
    }
    parts = {part_of(path) for path in files}
    yield from (f"{part} is in no layer" for part in sorted(parts - rules.keys()))
    yield from (f"{part} has no files" for part in sorted(rules.keys() - parts))

    dependencies = []
    binaries: dict[str, dict[Path, str]] = defaultdict(dict)
    for source, text in files.items():
        part = part_of(source)
        if source.parts[0] == "src":
            binaries[part if part in OUTSIDE_LIBTENON else "libtenon"][source] = text
        for name in INCLUDE.findall(text):
            # Only the standard C++ headers have neither a directory nor an extension.
            is_standard = name in STANDARD_C or (part in CXX_API and re.fullmatch("[a-z_]+", name))
            is_standard = is_standard or name == "bits/chrono.h"  # detail/time.hpp says why.
            if target := resolve(source, name):
                dependencies.append(Dependency(source, "includes", target))
            elif part in C_API | CXX_API and not is_standard:
                yield f"{source} includes {name}, which is not in the standard library of {part}"
    for binary in binaries.values():
        dependencies += uses_without_including(binary)

    for each in dependencies:
        part = part_of(each.source)
        allowed = rules.get(part, set()) | {part}
        is_exception = (str(each.source), str(each.target)) in CXX_API_IN_LIBTENON
        if not {part_of(each.target), str(each.target)} & allowed and not is_exception:
            yield f"{each}, but {part} may not depend on {part_of(each.target)}"

    in_src = [each for each in dependencies if each.target.parts[0] == "src"]
    for units, cycle in (
        ("modules", find_cycle(in_src, lambda path: path.with_suffix(""))),
        ("folders", find_cycle(in_src, lambda path: path.parent)),
    ):
        if cycle:
            yield "\n    ".join([f"there is a cycle of {units}:", *map(str, cycle)])


if __name__ == "__main__":
    os.chdir(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).resolve().parents[2])
    sys.exit("\n".join(find_mistakes()) or None)
