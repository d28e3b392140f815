"""Times Drover against its targets, and fails if it misses one. `./x bench` builds it and runs this."""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

import editor
import gateway
import importing
import java
import preview
import workflows
from report import Pair, Row, Table, machine
from timers import interleaved, peak_bytes, whole_process, worker

LEAST_SPEED_UP = 3
MOST_GROWTH = 12
MOST_MEGABYTES = 200

WORKERS = Path(__file__).parent / "workers"
PAGE = Path(__file__).parents[2] / "docs/performance.md"


def measure(programs: Path, folder: Path) -> list[Table]:
    def file(name: str, text: str) -> Path:
        (folder / name).write_text(text)
        return folder / name

    compared = (12, 100, 1_000)
    sql = {n: file(f"long{n}.sql", workflows.pipeline_in_hiveql(n)) for n in compared}

    command = (programs / "drover", "compile")
    native, process = worker(programs / "drover-bench"), whole_process(*command)
    native_peer = worker(sys.executable, WORKERS / "native_peer.py")
    wasm, wasm_peer = (worker("node", WORKERS / "wasm.mjs", whose) for whose in ("drover", "peer"))

    speed: list[Pair] = []
    growth: list[Pair] = []
    memory: list[Row] = []
    for engine in ("hive", "pig"):
        long = {
            n: file(f"{engine}-long{n}.json", json.dumps(workflows.pipeline(engine, n))) for n in (*compared, 10_000)
        }
        wide = {n: file(f"{engine}-wide{n}.json", json.dumps(workflows.wide(engine, n))) for n in (200, 2_000)}
        name = engine.title()
        speed += [
            *(Pair(f"{name}, native, {n:,} components", (native, long[n]), (native_peer, sql[n])) for n in compared),
            *(Pair(f"{name}, wasm, {n:,} components", (wasm, long[n]), (wasm_peer, sql[n])) for n in compared),
            Pair(f"{name}, whole process, 1,000 components", (process, long[1_000]), (native_peer, sql[1_000])),
        ]
        growth += [
            Pair(f"{name}, {way}, 1,000 to 10,000 components", (timer, long[1_000]), (timer, long[10_000]))
            for way, timer in (("native", native), ("whole process", process))
        ]
        growth.append(Pair(f"{name}, native, 200 to 2,000 columns", (native, wide[200]), (native, wide[2_000])))
        megabytes = peak_bytes(*command, long[10_000]) / 1e6
        cells = [f"{name}, whole process, 10,000 components", f"{megabytes:.0f} MB", f"under {MOST_MEGABYTES} MB"]
        memory.append(Row(cells, met=megabytes < MOST_MEGABYTES))
    times = interleaved([case for pair in speed + growth for case in (pair.shorter, pair.longer)])
    return [
        Table(
            ["Speed", "Drover (ms)", "polyglot-sql (ms)", "Ratio", "Target"],
            [pair.row(times, least=LEAST_SPEED_UP) for pair in speed],
        ),
        Table(
            ["Growth", "Small (ms)", "Large (ms)", "Ratio", "Target"],
            [pair.row(times, most=MOST_GROWTH) for pair in growth],
        ),
        Table(["Memory", "Peak resident", "Target"], memory),
    ]


# How each part is measured, and the tool whose version matters to it.
PARTS = {
    "compiler": (measure, "node"),
    "gateway": (gateway.measure, "javac"),
    "import": (importing.measure, "node"),
    "java": (java.measure, "javac"),
    "page": (editor.measure, "node"),
    "preview": (preview.measure, "node"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with the release builds of Drover's programs")
    parser.add_argument("part", nargs="?", choices=PARTS, help="time this part alone")
    parser.add_argument("--record", action="store_true", help=f"also write the figures into {PAGE.name}")
    arguments = parser.parse_intermixed_args()
    missed: list[str] = []
    for part in [arguments.part] if arguments.part else PARTS:
        measure_part, tool = PARTS[part]
        with tempfile.TemporaryDirectory() as folder:
            tables = measure_part(arguments.programs, Path(folder))
        figures = "\n\n".join([machine(tool), *(table.markdown() for table in tables)])
        print(figures, end="\n\n")
        if arguments.record:
            record(part, figures)
        missed += [row.cells[0] for table in tables for row in table.rows if not row.met]
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}")


def record(part: str, figures: str) -> None:
    place = re.compile(rf"(?<=<!-- {part} figures -->\n).*?(?=<!-- end of figures -->)", re.DOTALL)
    # After an empty block, a second match would run on to the end of the next one.
    PAGE.write_text(place.sub(lambda _: f"\n{figures}\n\n", PAGE.read_text(), count=1))


if __name__ == "__main__":
    main()
