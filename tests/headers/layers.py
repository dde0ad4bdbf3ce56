"""Checks each #include against the table of layers in docs/architecture.md."""

import os
import re
import sys
from pathlib import Path

C_API = {"the C API", "the C detail"}
CXX_API = {"the C++ API", "the C++ detail"}
PUBLIC = {"the C API", "the C++ API"}
# These modules are header-only, or are compiled into each binary that uses them.
SHARED_BASE = {f"src/base/{name}.hpp" for name in ("failure", "limits", "mutex", "suggest")}

# What each layer may include besides itself. A single file counts too.
ALLOWED = {
    "the C API": C_API,
    "the C detail": C_API,
    "the C++ API": C_API | CXX_API,
    "the C++ detail": C_API | CXX_API,
    # base/failure.hpp throws the public tenon::Error when the JIT or the command compiles it.
    "src/base": C_API | {"include/tenon/error.hpp"},
    "src/object": C_API | {"src/base"},
    "src/call": C_API | {"src/base", "src/object"},
    "src/dispatch": C_API | {"src/base", "src/object"},
    "src/source": C_API | {"src/base", "src/object", "src/dispatch"},
    "src/plugin": C_API
    | PUBLIC
    | {"src/base", "src/object", "src/call", "src/dispatch", "src/source"},
    "src/jit": PUBLIC | SHARED_BASE,
    "src/cli": PUBLIC | SHARED_BASE,
    "examples": PUBLIC,
    "bench": PUBLIC,
}

STANDARD_C = {
    f"{name}.h"
    for name in """assert ctype errno fenv float inttypes limits locale math setjmp signal stdalign
    stdarg stdbool stddef stdint stdio stdlib string time uchar wchar wctype""".split()
}


def layer_of(path: Path) -> str:
    if path.parts[0] == "include":
        language = "C" if path.suffix == ".h" else "C++"
        return f"the {language} {'detail' if 'detail' in path.parts else 'API'}"
    return "/".join(path.parts[: 2 if path.parts[0] == "src" else 1])


def mistake(source: Path, name: str) -> str:
    layer = layer_of(source)
    for directory in (source.parent, Path("include"), Path("src")):
        target = Path(os.path.relpath(directory / name))
        if target.is_file():
            if {layer_of(target), str(target)} & (ALLOWED[layer] | {layer}):
                return ""
            return f"{layer} may not include {target}, of {layer_of(target)}"
    # Only the standard C++ headers have neither a directory nor an extension.
    is_standard = name in STANDARD_C or (layer in CXX_API and re.fullmatch("[a-z_]+", name))
    if layer in C_API | CXX_API and not is_standard:
        return f"{name} is not in the standard library of {layer}"
    return ""


def main() -> None:
    os.chdir(Path(__file__).resolve().parents[2])
    mistakes = []
    unseen = set(ALLOWED)
    for top in ("include", "src", "examples", "bench"):
        for source in sorted(Path(top).rglob("*")):
            if not {".h", ".c", ".hpp", ".cpp"} & set(source.suffixes):
                continue
            if layer_of(source) not in ALLOWED:
                mistakes.append(f"{source}: it is in no layer")
                continue
            unseen.discard(layer_of(source))
            for number, line in enumerate(source.read_text("utf-8").splitlines(), 1):
                found = re.match(r'\s*#\s*include\s*[<"]([^>"]+)', line)
                if found and (reason := mistake(source, found[1])):
                    mistakes.append(f"{source}:{number}: {reason}")
    mistakes += [f"{layer} has no files" for layer in sorted(unseen)]
    sys.exit("\n".join(mistakes) or None)


if __name__ == "__main__":
    main()
