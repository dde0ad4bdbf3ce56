"""The command `python -m tenon`."""

import argparse
import sys
from pathlib import Path

from ._errors import Error
from ._shapes import identifier_for
from ._stubs import make_stubs


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tenon")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    stubs = commands.add_parser("stubs", help="write a .pyi for a plugin, without running it")
    stubs.add_argument("plugin", type=Path, help="the plugin's file")
    stubs.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(),
        help="a file, a directory for NAME.pyi (default: this one), or - to print",
    )
    arguments = parser.parse_args()
    try:
        name, text = make_stubs(arguments.plugin)
        output: Path = arguments.output
        if str(output) == "-":
            sys.stdout.write(text)
            return
        if output.is_dir():
            output /= f"{identifier_for(name)}.pyi"
        elif output.suffix != ".pyi":
            sys.exit(f"tenon: {output} is not a directory, and its name does not end in .pyi")
        output.write_text(text, encoding="utf-8")
        print(f"wrote {output}")
    except (Error, OSError) as error:
        sys.exit(f"tenon: {error}")


if __name__ == "__main__":
    main()
