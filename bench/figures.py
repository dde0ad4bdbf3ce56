#!/usr/bin/env python3
"""Writes runs of `./dev bench --json` into the table of docs/performance.md, and draws its chart."""

import argparse
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

DOCS = Path(__file__).resolve().parent.parent / "docs"
LEFT, RIGHT, TOP, STEP = 130, 700, 52, 20
LOWEST, HIGHEST = 1 / 32, 4


class Result(TypedDict):
    """What one run of the benchmark reports for one row."""

    tenon: float
    peer: float
    peer_name: str
    ratio: float


@dataclass
class Row:
    name: str
    ratios: list[float]  # Sorted.

    @property
    def ratio(self) -> float:
        return float(as_text(self.ratios[len(self.ratios) // 2]))


def as_text(ratio: float) -> str:
    return f"{ratio:.4f}" if ratio < 0.02 else f"{ratio:.2f}"


def nanoseconds(time: float) -> str:
    return f"{time:.1f}" if time < 100 else f"{float(f'{time:.3g}'):,.0f}"


def rewrite(line: str, results: list[Result]) -> tuple[str, Row]:
    """The work stays; the run with the median ratio gives the rest."""
    name, work, *_ = (cell.strip() for cell in line.strip("|").split("|"))
    results = sorted(results, key=lambda each: each["ratio"])
    row = Row(name, [each["ratio"] for each in results])
    median = results[len(results) // 2]
    cells = [name, work, nanoseconds(median["tenon"]), median["peer_name"], nanoseconds(median["peer"]),
             as_text(row.ratio), f"{as_text(row.ratios[0])} to {as_text(row.ratios[-1])}"]
    return f"| {' | '.join(cells)} |", row


def read(line: str) -> Row:
    """Reads a row that the runs do not have, so that the chart keeps it."""
    name, *_, ratio, _ = (cell.strip() for cell in line.strip("|").split("|"))
    return Row(name, [float(ratio)])


def x_of(ratio: float) -> int:
    """A ratio below the scale is drawn at its left end."""
    return round(LEFT + (RIGHT - LEFT) * math.log(max(ratio, LOWEST) / LOWEST, HIGHEST / LOWEST))


def chart(rows: list[Row]) -> str:
    bottom = TOP + STEP * len(rows)
    parts = [
        (f'<svg xmlns="http://www.w3.org/2000/svg" width="{RIGHT + 20}" height="{bottom + 28}" '
         'font-family="sans-serif" font-size="12" fill="#222">'),
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20" font-size="14" font-weight="bold">Time, as a multiple of the fastest peer’s</text>',
        '<text x="10" y="38">Where a bar goes to the left, Tenon is faster.</text>',
    ]
    for tick in (0.05, 0.1, 0.2, 0.5, 1, 2, 3):
        parts += [f'<path d="M{x_of(tick)} {TOP}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>',
                  f'<text x="{x_of(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}</text>']
    for index, row in enumerate(rows):
        y = TOP + STEP * index + STEP // 2
        colour = "#e8a35c" if row.ratio > 1 else "#7fb2dd"
        parts += [f'<text x="10" y="{y + 4}">{row.name}</text>',
                  f'<path d="M{x_of(1)} {y}H{x_of(row.ratio)}" stroke="{colour}" stroke-width="12"/>']
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="an odd number of runs, with every peer installed")
    results: dict[str, list[Result]] = {}
    for run in parser.parse_args().runs:
        for each in json.loads(run.read_text()):
            if each["ratio"] is None:
                parser.error(f"{run}: the peer of {each['row']} is missing")
            results.setdefault(each["row"], []).append(each)

    page = DOCS / "performance.md"
    lines = page.read_text().splitlines()
    rows = []
    for number, line in enumerate(lines):
        if line.startswith("| ") and line.split()[1] in results:
            lines[number], row = rewrite(line, results.pop(line.split()[1]))
            rows.append(row)
        elif re.search(r"\| [\d.]+ to [\d.]+ \|", line):
            rows.append(read(line))
    if results:
        parser.error(f"{page} has no row {', '.join(results)}")
    page.write_text("\n".join(lines) + "\n")
    (DOCS / "performance.svg").write_text(chart(rows))


if __name__ == "__main__":
    main()
