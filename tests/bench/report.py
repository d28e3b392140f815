"""Lays out the figures as Markdown that also reads well in a terminal."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from timers import Case

TOOLS = {"node": "Node.js", "javac": "JDK"}


@dataclass
class Row:
    cells: list[str]
    met: bool


@dataclass
class Pair:
    """Two cases whose ratio has a target."""

    title: str
    shorter: Case
    longer: Case

    def row(self, times: dict[Case, float], least: float = 0, most: float = float("inf")) -> Row:
        shorter, longer = times[self.shorter], times[self.longer]
        ratio, target = longer / shorter, f"at least {least}x" if least else f"at most {most}x"
        cells = [self.title, f"{shorter * 1000:.3f}", f"{longer * 1000:.3f}", f"{ratio:.2f}x", target]
        return Row(cells, met=least <= ratio <= most)


@dataclass
class Table:
    headings: list[str]
    rows: list[Row]

    def markdown(self) -> str:
        lines = [[*self.headings, "Met"], *([*row.cells, "yes" if row.met else "NO"] for row in self.rows)]
        first, *rest = (max(map(len, column)) for column in zip(*lines, strict=True))
        lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in rest)])
        padded = ([title.ljust(first), *map(str.rjust, cells, rest)] for title, *cells in lines)
        return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)


def machine(tool: str) -> str:
    processors = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", processors.read_text()) if processors.exists() else None
    rust = subprocess.check_output(["rustc", "--version"], text=True).split()[1]
    version = subprocess.check_output([tool, "--version"], text=True).split()[-1].removeprefix("v")
    hardware = f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"
    return f"{hardware}, {platform.system()}, Rust {rust}, {TOOLS[tool]} {version}."
