"""Compares the ABI with that of a release, or records it as one. See docs/compatibility.md.

Usage: baseline.py check LIBRARY_DIRECTORY RELEASE    compares symbols and types with its baseline
       baseline.py constants RELEASE                  compares constants with those in its headers
       baseline.py record LIBRARY_DIRECTORY           records the current commit as a release

abidw needs debugging information, which would take a second build of the libraries. It reads
stand-ins instead, which export the same versioned symbols, with the types that the headers give
them. No private type can then get into a baseline.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
INCLUDE = ROOT / "include"
HEADERS = {"libtenon": "tenon/tenon.h", "libtenon-jit": "tenon/jit.h", "libtenon-remote": "tenon/remote.h"}

# These may grow although they have no `size`: the descriptor of their array gives it.
ELEMENTS = {"tn_member", "tn_view_method"}

# Only tenon-child, which is installed together with the library, calls the first. Only the copies of
# plugins that the library has edited call the second.
PRIVATE_SYMBOLS = ("tn_bridge_serve_host", "tn_plugin_init")

# Only inline code reads these, so a new name breaks no program. Qt defines `slots` as a macro.
RENAMED_FIELDS = {"tn_gate.slots"}


def run(*command: object, text: str = "") -> str:
    return subprocess.run([str(each) for each in command], input=text, stdout=subprocess.PIPE,
                          text=True, check=True).stdout


def gcc(include: Path, header: str, *flags: str) -> str:
    return run("gcc", "-std=c11", f"-I{include}", *flags, "-xc", "-", text=f"#include <{header}>")


def constants(include: Path) -> dict[str, str]:
    macros = "".join(gcc(include, each, "-E", "-dM") for each in HEADERS.values() if (include / each).exists())
    return dict(re.findall(r'^#define (TN_(?!DETAIL_)\w+) ([-("\dI].*)', macros, re.MULTILINE))


def functions(header: str) -> dict[str, str]:
    gcc(INCLUDE, header, "-fsyntax-only", "-aux-info", "prototypes")
    found = re.findall(r"\*/ extern (.*?\b(tn_\w+) \(.*\));", Path("prototypes").read_text())
    return {name: prototype for prototype, name in found if name != "tn_plugin_entry"}


def types(header: str) -> set[str]:
    pattern = r"(?:typedef[^;{]*?|\} )\b(tn_\w+)(?:;|\)\()"
    return set(re.findall(pattern, gcc(INCLUDE, header, "-E", "-P")))


def describe(libraries: Path) -> None:
    """Writes each library's .abi file into the working directory."""
    known: set[str] = set()
    for library, header in HEADERS.items():
        real = libraries / f"{library}.so"
        table = run("readelf", "-W", "--dyn-syms", "--dynamic", real)
        symbols = re.findall(r"(\w+) +(?:GLOBAL|WEAK|UNIQUE) +\w+ +\d+ (\w+)(?:@@?(\S+))?", table)
        declared = {name: text for name, text in functions(header).items() if name not in known}
        own_types = types(header) - known
        known |= own_types | set(declared)

        # The variables lead abidw to the types that no function mentions.
        source = [f"#include <{header}>"] + [f"{name}* type_{name};" for name in sorted(own_types)]
        versions: dict[str, str] = {}
        for kind, name, version in sorted(symbols):
            if name.startswith(PRIVATE_SYMBOLS):
                continue
            if not version:
                sys.exit(f"{library} exports {name} without a version")
            versions[version] = f"{versions.get(version, '')} {name};"
            if kind == "TLS":
                source.append(f"__thread __typeof__({name}) {name};")
            elif name in declared:
                source.append(declared.pop(name) + " { __builtin_trap(); }")
            else:
                sys.exit(f"{library} exports {name}, which {header} does not declare")
        if declared:
            sys.exit(f"{library} does not export {', '.join(declared)}, which {header} declares")

        Path("stand_in.c").write_text("\n".join(source))
        Path("map").write_text("".join(f"{key} {{{names}}};" for key, names in versions.items()))
        soname = re.findall(r"soname: \[(.*)\]", table)[0]
        run("gcc", "-std=c2x", "-g", "-shared", "-fPIC", "-nostdlib", f"-I{INCLUDE}", "stand_in.c",
            f"-Wl,--version-script=map,-soname={soname}", "-o", "stand_in.so")
        run("abidw", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed",
            "--no-architecture", "--type-id-style", "hash", "--out-file", f"{library}.abi",
            "stand_in.so")


def drop_growth(old: ElementTree.ElementTree, new: ElementTree.ElementTree) -> None:
    """A suppression for abidiff would also hide other changes to a struct that has grown."""
    for before in old.iterfind(".//class-decl[data-member]"):
        name, size = before.get("name"), int(before.attrib["size-in-bits"])
        if name not in ELEMENTS and before.findall("*/var-decl")[0].get("name") != "size":
            continue
        for after in new.iterfind(f".//class-decl[@name='{name}'][data-member]"):
            after.set("size-in-bits", str(min(size, int(after.attrib["size-in-bits"]))))
            for member in after.findall("data-member"):
                if int(member.attrib["layout-offset-in-bits"]) >= size:
                    after.remove(member)


def symbol_versions(abi: ElementTree.ElementTree) -> set[tuple[str, str]]:
    return {(each.attrib["name"], each.attrib["version"])
            for each in abi.iterfind(".//elf-symbol[@version]")}


def fields(abi: ElementTree.ElementTree) -> set[str]:
    """To abidiff a new name is harmless, but it breaks source."""
    return {f"{struct.get('name')}.{field.get('name')}" for struct in abi.iterfind(".//class-decl")
            for field in struct.iterfind("*/var-decl") if struct.attrib["name"].startswith("tn_")}


def current_version() -> str:
    return "{TN_ABI_MAJOR}.{TN_ABI_MINOR}".format_map(constants(INCLUDE))


def check_constants(release: str) -> list[str]:
    if status := subprocess.run([HERE / "extract", release, "source"], check=False).returncode:
        sys.exit(status)
    then, now = constants(Path("source/include")), constants(INCLUDE)
    if (found := "{TN_ABI_MAJOR}.{TN_ABI_MINOR}".format_map(then)) != release:
        return [f"tests/abi/{release}/commit names a commit of version {found}"]
    if int(then["TN_ABI_MINOR"]) < int(now["TN_ABI_MINOR"]):
        del then["TN_ABI_MINOR"]
    return [f"{name} was {value}, and is {now.get(name, 'gone')}"
            for name, value in then.items() if now.get(name) != value]


def check_baseline(release: str) -> list[str]:
    is_later = current_version() != release
    mistakes = []
    for library in HEADERS:
        baseline = HERE / release / f"{library}.abi"
        if not baseline.exists():  # The library is newer than the release.
            continue
        old, new = ElementTree.parse(baseline), ElementTree.parse(f"{library}.abi")
        released = {version for _, version in symbol_versions(old)}
        for name, version in sorted(symbol_versions(new) - symbol_versions(old)):
            if version in released:
                mistakes.append(f"{name} is new, so src/libtenon.map must give it a version after {version}")
            elif not is_later:
                mistakes.append(f"{name} is not in release {release}, so TN_ABI_MINOR must go up")
        mistakes += [f"{name} has gone" for name in sorted(fields(old) - fields(new) - RENAMED_FIELDS)]
        drop_growth(old, new)
        # abidiff knows its format by the first bytes, and reads no XML declaration.
        new.write("trimmed.abi", xml_declaration=False)
        if subprocess.run(["abidiff", "--no-default-suppression", "--no-added-syms",
                           baseline, "trimmed.abi"], check=False).returncode:
            mistakes.append(f"{library} is not compatible with {release}")
    return mistakes


def record() -> list[str]:
    release = HERE / current_version()
    if release.exists():
        return [f"{release.name} is already recorded; raise TN_ABI_MINOR for a new release"]
    if run("git", "-C", ROOT, "status", "--porcelain"):
        return ["a release is a commit, so commit your changes first"]
    release.mkdir()
    (release / "commit").write_text(run("git", "-C", ROOT, "rev-parse", "HEAD"))
    for library in HEADERS:
        shutil.copy(f"{library}.abi", release)
    print(f"Recorded {release}")
    return []


def main(arguments: list[str]) -> None:
    start = Path.cwd()
    os.environ["LC_ALL"] = "C"
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        match arguments:
            case ["check", libraries, release]:
                describe(start / libraries)
                mistakes = check_baseline(release)
            case ["constants", release]:
                mistakes = check_constants(release)
            case ["record", libraries]:
                describe(start / libraries)
                mistakes = record()
            case _:
                sys.exit(__doc__)
    sys.exit("\n".join(mistakes) if mistakes else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
