"""Times polyglot-sql's native parse and print. `timers.py` describes what a worker does."""

import sys
import time
from pathlib import Path

import polyglot_sql

for request in sys.stdin:
    budget, path = request.rstrip("\n").split(" ", 1)
    scripts = [file.read_text() for file in (Path(path).iterdir() if Path(path).is_dir() else [Path(path)])]
    times: list[float] = []
    deadline = time.perf_counter() + float(budget)
    while (start := time.perf_counter()) < deadline or not times:
        for sql in scripts:
            polyglot_sql.transpile(sql, read="hive", write="hive")
        times.append(time.perf_counter() - start)
    print(min(times), flush=True)
