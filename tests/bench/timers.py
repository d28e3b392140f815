"""Ways to time a piece of work.

A worker is a process that stays warm. For each line `SECONDS PATH` on its standard input, it reads that file, compiles
the text over and over for so long, and prints its best time in seconds. It exits if the text does not compile.
The native ones also take a folder, and then time all its files together.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Timer = Callable[[Path], float]
Case = tuple[Timer, Path]

TURNS = 20
TURN_SECONDS = 0.1


def worker(*command: str | Path) -> Timer:
    """The process ends with this one, which holds its standard input."""
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def best(path: Path) -> float:
        assert process.stdin and process.stdout
        print(TURN_SECONDS, path, file=process.stdin, flush=True)
        return float(process.stdout.readline() or sys.exit(f"{command} failed on {path.name}"))

    return best


def whole_process(*command: str | Path) -> Timer:
    def best(path: Path) -> float:
        times: list[float] = []
        while sum(times) < TURN_SECONDS:
            start = time.perf_counter()
            peak_bytes(*command, path)
            times.append(time.perf_counter() - start)
        return min(times)

    return best


def peak_bytes(*command: str | Path) -> int:
    """Runs a command. The kernel counts a child from its parent's size, so a small one is overstated."""
    discard_output = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=[discard_output]), 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def interleaved(cases: Sequence[Case]) -> dict[Case, float]:
    """The best time of each case. They take turns, so that a slow spell of the machine falls on all alike."""
    turns = [{(timer, path): timer(path) for timer, path in dict.fromkeys(cases)} for _ in range(TURNS)]
    return {case: min(turn[case] for turn in turns) for case in cases}
