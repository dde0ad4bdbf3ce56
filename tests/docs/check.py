"""Checks the manual's samples, names and links against the source tree, without compiling.

Usage: check.py PAGE...    (the pages whose samples tests/package/run compiles)
"""
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, *sorted(ROOT.glob("examples/*/README.md"))]

# Any other block needs a marker, so a new language, or none, cannot slip through.
UNTESTED_LANGUAGES = {"sh", "text"}

BLOCK = re.compile(r"^(?:<!-- file: (?P<file>\S+) -->\n(?=```))?"
                   r"[ >]*(?P<fence>```|~~~)(?P<language>[^\n]*)\n(?P<code>.*?)^[ >]*(?P=fence)$",
                   re.MULTILINE | re.DOTALL)
HIDDEN_BLOCK = re.compile(r"^<!-- file: (?P<file>\S+)\n(?P<code>.*?)^-->$", re.MULTILINE | re.DOTALL)


def words_in(*patterns):
    """A comment does not count, since it may be as stale as the page."""
    files = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]
    return {word for path in files for word in re.findall(r"\w+", re.sub(r"//.*|# .*", "", path.read_text()))}


API = words_in("include/**/*")
PYTHON_API = words_in("python/tenon/*.py")
SETTINGS = {word for word in words_in("CMakeLists.txt", "cmake/*", "dev", ".ci/run",
                                      "src/*/CMakeLists.txt", "src/*.map", "src/**/*.cpp")
            if word.upper().startswith("TENON_")}


def prose_of(text):
    """The text with its blocks blanked, so that offsets still hold."""
    for pattern in (BLOCK, HIDDEN_BLOCK):
        text = pattern.sub(lambda block: re.sub(r".", " ", block[0]), text)
    return text


def anchors_of(page):
    """As GitHub makes them."""
    anchors = []
    for heading in re.findall(r"^#+ (.*)", prose_of(page.read_text()), re.MULTILINE):
        anchors.append(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"))
    return {f"{anchor}-{n}" if (n := anchors[:i].count(anchor)) else anchor for i, anchor in enumerate(anchors)}


# Each check yields the offset and the description of every fault that it finds.

def untested_samples(text, page_is_run):
    blocks = list(BLOCK.finditer(text))
    for block in blocks:
        if not block["file"] and block["language"] not in UNTESTED_LANGUAGES:
            yield block.start(), "put <!-- file: NAME --> before this block, or label it sh or text"

    marked = [block for block in [*blocks, *HIDDEN_BLOCK.finditer(text)] if block["file"]]
    if marked and not page_is_run:
        yield marked[0].start(), "add this page to pages_with_samples in tests/package/CMakeLists.txt"

    def is_used(file):
        if file in ("commands", "output"):
            return True
        if all(block["file"] != "commands" for block in marked) and re.fullmatch(r"main\.cpp|.*\.c", file):
            return True
        mention = "cmake" if file == "CMakeLists.txt" else re.escape(file)
        return any(re.search(rf"\b{mention}\b", block["code"]) for block in marked if block["file"] != file)

    for block in marked:
        if not is_used(block["file"]):
            yield block.start(), f"nothing on this page builds or runs {block['file']}"


def unknown_names(text):
    known = API | SETTINGS
    for name in re.finditer(r"\b(tn|TN|TENON)_\w*", text):
        is_prefix = name[0].endswith("_")
        if not (any(word.startswith(name[0]) for word in known) if is_prefix else name[0] in known):
            yield name.start(), f"there is no {name[0]}"

    # The compiler sees to the C++ in blocks. This is for `tenon::name` and `object.name()` in prose,
    prose = prose_of(text)
    for span in re.finditer(r"`[^`]+`", prose):
        for name in re.findall(r"(?<=tenon::)\w+|(?<=jit::)\w+|(?<=\.)\w+(?=[(<])", span[0]):
            if name not in API | PYTHON_API:
                yield span.start(), f"the headers have no {name}"

    # and for all the code in a table's second column, if that is headed "Tenon's C++".
    for table in re.finditer(r"^\|[^|]*\| Tenon's C\+\+ \|.*\n(\|.*\n)+", prose, re.MULTILINE):
        for cell in re.finditer(r"^\|[^|]*\|([^|]*)", table[0], re.MULTILINE):
            for name in re.findall(r"[A-Za-z_]\w*", " ".join(re.findall(r"`([^`]+)`", cell[1]))):
                if name not in API:
                    yield table.start() + cell.start(), f"the headers have no {name}"


def dead_links(text, page):
    prose = re.sub(r"`[^`]+`", lambda span: " " * len(span[0]), prose_of(text))
    for link in re.finditer(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / link[1] if link[1] else page
        if not target.exists():
            yield link.start(), f"there is no file {link[1]}"
        elif link[2] and link[2] not in anchors_of(target):
            yield link.start(), f"{target.name} has no heading #{link[2]}"


def unlisted_pages(readme):
    for page in MANUAL[1:]:
        if f"](docs/{page.name}) |" not in readme:
            yield readme.index("## Manual"), f"the table lacks docs/{page.name}"


def main(pages_that_run):
    status = 0
    for page in PAGES:
        text, name = page.read_text(), str(page.relative_to(ROOT))
        faults = [*untested_samples(text, name in pages_that_run), *unknown_names(text), *dead_links(text, page)]
        if name == "README.md":
            faults += unlisted_pages(text)
        for offset, fault in sorted(faults):
            line = text.count("\n", 0, offset) + 1
            print(f"{name}:{line}: {fault}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
