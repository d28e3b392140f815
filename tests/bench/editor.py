"""Measures the editor in Chromium: its download, typing and dragging at 1,000 nodes, and a large preview."""

import json
import os
import statistics
import subprocess
from pathlib import Path

import preview
import workflows
from report import Row, Table

NODES = 1_000
NODES_IN_A_ROW = 25
FRAME_MS = 1000 / 60
MOST_KILOBYTES = 600
# Browsers call a task that takes longer a long one.
LONGEST_TASK_MS = 50

ROOT = Path(__file__).parents[2]


def lay_out(folder: Path) -> None:
    preview.lay_out(folder)
    for engine in ("hive", "pig"):
        workflow = workflows.pipeline(engine, NODES)
        nodes = workflow["nodes"]
        assert isinstance(nodes, dict)
        layout = {name: [n % NODES_IN_A_ROW * 200, n // NODES_IN_A_ROW * 80] for n, name in enumerate(nodes)}
        (folder / f"{engine}.drover.json").write_text(json.dumps({**workflow, "layout": layout}))


def measure(_programs: Path, folder: Path) -> list[Table]:
    lay_out(folder)
    command = ["npx", "playwright", "test", "--config", "tests/bench/page/playwright.config.ts", "--reporter", "dot"]
    subprocess.run(command, cwd=ROOT, env={**os.environ, "BENCH_FOLDER": str(folder)}, check=True)

    def figures(name: str) -> list[float]:
        return list(json.loads((folder / f"{name}.figures").read_text()))

    def at_most(title: str, figure: float, most: float, unit: str) -> Row:
        return Row([title, f"{figure:.1f} {unit}", f"at most {most:.4g} {unit}"], met=figure <= most)

    def loading(title: str, locale: str) -> Row:
        return at_most(f"Download, {title}", sum(figures(f"loading-{locale}")) / 1e3, MOST_KILOBYTES, "KB")

    def typing(engine: str) -> Row:
        slow = statistics.quantiles(figures(f"typing-{engine}"), n=20)[-1]
        return at_most(f"Keystroke for {engine.title()}, 95th percentile", slow, round(FRAME_MS, 1), "ms")

    def moving(title: str, name: str) -> Row:
        turns = [max(1, round(gap / FRAME_MS)) for gap in figures(name)]
        dropped = sum(turns) - len(turns)
        return Row([f"Frames dropped in {title}", f"{dropped} of {sum(turns)}", "none"], met=dropped == 0)

    rows = [
        loading("English", "en"),
        loading("Chinese", "zh-CN"),
        typing("hive"),
        typing("pig"),
        moving("a drag, near", "drag-near"),
        moving("a drag, all in view", "drag-whole"),
        moving("a pan, near", "pan-near"),
        moving("a pan, all in view", "pan-whole"),
        at_most("Preview, longest wait of the page", max(figures("preview-waits")), LONGEST_TASK_MS, "ms"),
        at_most("Preview, the tab's memory", max(figures("preview-memory")) / 1e6, preview.MOST_MEGABYTES, "MB"),
    ]
    return [Table(["The editor", "Figure", "Target"], rows)]
