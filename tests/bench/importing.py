"""Times the import of scripts beside polyglot-sql's parse and print, and as scripts grow."""

import os
import subprocess
import sys
from pathlib import Path

import workflows
from report import Pair, Table
from timers import interleaved, worker

LEAST_SPEED_UP = 2
MOST_GROWTH = 12

WORKERS = Path(__file__).parent / "workers"

HIVE_ROUND = """\
-- Sales of region {n}.
CREATE TABLE IF NOT EXISTS totals_{n} (
  id bigint,
  qty bigint,
  price double
) PARTITIONED BY (day string) STORED AS ORC;

WITH recent AS (
  SELECT id, qty, price * 1.5 AS price, upper(tag) AS tag
  FROM sales_{n}
  WHERE qty > {n} AND tag IN ('a', 'b')
)
INSERT OVERWRITE TABLE totals_{n} PARTITION (day = '2024-03-01')
SELECT r.id,
  sum(CASE WHEN r.tag = 'A' THEN r.qty ELSE 0 END) AS qty,
  avg(r.price * coalesce(d.rate, 1)) AS price
FROM recent r
LEFT JOIN dims d ON r.id = d.dim_id
GROUP BY r.id;

"""

PIG_ROUND = """\
-- Sales of region {n}.
sales_{n} = LOAD '/sales/{n}' AS (id:long, qty:long, price:double, tag:chararray);
dims_{n} = LOAD '/dims/{n}' AS (dim_id:long, rate:double);
recent_{n} = FILTER sales_{n} BY qty > {n} AND tag != 'x';
rated_{n} = JOIN recent_{n} BY id LEFT OUTER, dims_{n} BY dim_id;
priced_{n} = FOREACH rated_{n} GENERATE id, qty, price * rate AS price;
grouped_{n} = GROUP priced_{n} BY id;
totals_{n} = FOREACH grouped_{n} GENERATE group AS id, SUM(priced_{n}.qty) AS qty, AVG(priced_{n}.price) AS price;
STORE totals_{n} INTO '/totals/{n}';

"""


def script(one_round: str, lines: int) -> str:
    return "".join(one_round.format(n=n) for n in range(lines // one_round.count("\n")))


def read_by_both(drover: Path, scripts: Path, folder: Path) -> int:
    """Copies to `folder` the HiveQL below `scripts` that neither finds an error in, and counts it."""
    import polyglot_sql

    folder.mkdir()
    for number, path in enumerate(sorted(it for it in scripts.rglob("*") if it.suffix in (".hql", ".sql"))):
        try:
            polyglot_sql.transpile(path.read_text(), read="hive", write="hive")
        except (polyglot_sql.PolyglotError, UnicodeError):
            continue
        if subprocess.run([drover, "import", path], capture_output=True, check=False).returncode == 0:
            (folder / f"{number}.hql").write_text(path.read_text())
    return len(list(folder.iterdir()))


def measure(programs: Path, folder: Path) -> list[Table]:
    def file(name: str, text: str) -> Path:
        (folder / name).write_text(text)
        return folder / name

    ours, peer = worker(programs / "drover-bench", "import"), worker(sys.executable, WORKERS / "native_peer.py")
    hive = {n: file(f"statements{n}.hql", script(HIVE_ROUND, n)) for n in (20, 200, 2_000, 20_000)}
    pig = {n: file(f"statements{n}.pig", script(PIG_ROUND, n)) for n in (2_000, 20_000)}
    query = {n: file(f"query{n}.hql", workflows.pipeline_in_hiveql(n)) for n in (100, 2_000, 20_000)}

    compared = {f"HiveQL, {n:,} lines of statements": hive[n] for n in (20, 200, 2_000)}
    compared["HiveQL, one query of 100 lines"] = query[100]
    for number, scripts in enumerate(map(Path, filter(None, os.environ.get("DROVER_SCRIPTS", "").split(os.pathsep)))):
        copies = folder / f"scripts{number}"
        count = read_by_both(programs / "drover", scripts, copies) or sys.exit(f"Both read no script of {scripts}")
        compared[f"{scripts.name}, {count} scripts"] = copies
    speed = [Pair(title, (ours, path), (peer, path)) for title, path in compared.items()]
    growth = [
        Pair(f"{title}, 2,000 to 20,000 lines", (ours, files[2_000]), (ours, files[20_000]))
        for title, files in (("HiveQL statements", hive), ("One HiveQL query", query), ("Pig Latin", pig))
    ]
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
    ]
