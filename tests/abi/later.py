"""Writes the headers that a later minor version might have. Usage: later.py DIRECTORY

Each struct that can grow gets trailing fields that are not zero, and each type unknown members.
"""

import re
import shutil
import sys
from pathlib import Path

from baseline import ELEMENTS, HERE, ROOT

PREAMBLE = """
#define LATER_FLAG 0x40000000U
#define LATER_FIELDS .later = {UINT64_MAX, UINT64_MAX}
#ifdef __cplusplus
#define LATER_DECLARATION uint64_t later[2] = {UINT64_MAX, UINT64_MAX};
#else
#define LATER_DECLARATION uint64_t later[2];
#endif
"""

EDITS = [
    ("abi.h", r"#define TN_ABI_MINOR (\d+)", r"#define TN_ABI_MINOR 7\1" + PREAMBLE),
    ("detail/define.h", r"\{\.kind = TN_MEMBER_##KIND,", r"\g<0> LATER_FIELDS,"),
    ("detail/define.h", r"__VA_ARGS__, (TN_DETAIL_ITEM_A)", r"__VA_ARGS__, {.kind = 1000}, \1"),
    ("detail/define.h", r"records (TN_DETAIL_RECORD_A)", r'records "\\0LATER\\0a\\0b" \1'),
    ("detail/note.hpp", r"if \(member\.kind == 0\) continue;",
     r'\g<0> write_record(out, "LATER", "a", "b");'),
]


def main(directory: Path) -> None:
    for folder in ("include", "cmake"):
        shutil.copytree(ROOT / folder, directory / folder)
    headers = directory / "include/tenon"
    for name, pattern, replacement in EDITS:
        text, count = re.subn(pattern, replacement, (headers / name).read_text())
        if count == 0:
            sys.exit(f"{name} no longer has {pattern}")
        (headers / name).write_text(text)

    tested = set(re.findall(r"DESC\((tn_\w+),", (HERE / "descriptors.c").read_text()))
    grown = set()

    def grow(struct: re.Match[str]) -> str:
        start, name, first_line = struct.groups()
        if name not in ELEMENTS and not first_line.startswith("size_t size;"):
            return start
        if "in the runtime" not in first_line:
            grown.add(name)
        return f"{start}\nLATER_DECLARATION"

    for header in headers.rglob("*.h"):
        pattern = r"(?s)(typedef struct (\w+) \{\s*([^\n]*).*?)(?=\n\})"
        header.write_text(re.sub(pattern, grow, header.read_text()))
    if disputed := grown ^ (tested | ELEMENTS):
        sys.exit(f"descriptors.c and the headers disagree about {', '.join(sorted(disputed))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
