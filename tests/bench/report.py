"""Lays out the figures as Markdown that also reads well in a terminal."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Row:
    cells: list[str]
    met: bool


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


def machine() -> str:
    processors = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", processors.read_text()) if processors.exists() else None
    rust = subprocess.check_output(["rustc", "--version"], text=True).split()[1]
    node = subprocess.check_output(["node", "--version"], text=True).strip().removeprefix("v")
    hardware = f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"
    return f"{hardware}, {platform.system()}, Rust {rust}, Node.js {node}."
