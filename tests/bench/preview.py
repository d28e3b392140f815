"""Times `drover preview` beside single-threaded DuckDB, on a made-up year of flights."""

import gzip
import json
import math
import random
import subprocess
import sys
import time
from pathlib import Path

from report import Pair, Row, Table
from timers import interleaved, peak_bytes, whole_process

FLIGHTS = 336_776
LEAST_SPEED_UP = 1
MOST_MEGABYTES = 500

EXAMPLE = Path(__file__).parents[2] / "examples/worst-delays.drover.json"
COLUMNS = (
    "year,month,day,dep_time,sched_dep_time,dep_delay,arr_time,sched_arr_time,arr_delay,"
    "carrier,flight,tailnum,origin,dest,air_time,distance,hour,minute,time_hour"
)
TEXTS = {"carrier", "tailnum", "origin", "dest", "time_hour"}
TYPES = {name: "string" if name in TEXTS else "int" for name in COLUMNS.split(",")}
CARRIERS = [first + second for first in "ABCD" for second in "WXYZ"]

QUERY = """
SELECT name, flights, late, mean_delay
FROM (
  SELECT carrier, count(*) AS flights, sum(if(arr_delay > 15, 1, 0)) AS late, round(avg(arr_delay), 1) AS mean_delay
  FROM read_csv($flights, header = true, nullstr = 'NA', auto_detect = false, columns = $columns)
  WHERE month BETWEEN 6 AND 8
  GROUP BY carrier
) JOIN read_csv($airlines, header = true) USING (carrier)
ORDER BY mean_delay DESC
LIMIT 5
"""


def flight(dice: random.Random, number: int) -> str:
    month, day = divmod(number * 12 * 28 // FLIGHTS, 28)
    carrier, route, start = dice.randrange(len(CARRIERS)), dice.randrange(100), dice.randrange(300, 1200, 5)
    delay, minutes = int(dice.expovariate(1 / (12 + 2 * carrier))) - 10, 40 + 3 * route

    def clock(minute: int) -> int:
        return minute // 60 % 24 * 100 + minute % 60

    lateness = "NA" if dice.random() < 0.03 else delay + dice.randrange(-20, 10)
    times = clock(start + delay), clock(start), delay, clock(start + delay + minutes), clock(start + minutes), lateness
    plane = CARRIERS[carrier], 40 * route + carrier, f"N{dice.randrange(100, 350)}{CARRIERS[carrier]}"
    way = dice.choice(["NOR", "EAS", "SOU"]), f"D{route:02}", minutes, 7 * minutes
    hour = *divmod(start, 60), f"2023-{month + 1:02}-{day + 1:02}T{start // 60:02}:00:00Z"
    return ",".join(map(str, (2023, month + 1, day + 1, *times, *plane, *way, *hour)))


def lay_out(folder: Path) -> tuple[Path, Path, Path]:
    """The example's workflow, with wider flights, and the files of its two Reads."""
    flights, airlines, flow = folder / "flights.csv.gz", folder / "airlines.csv", folder / "delays.drover.json"
    dice = random.Random(1)
    with gzip.open(flights, "wt", compresslevel=6) as file:
        file.write(f"{COLUMNS}\n")
        file.writelines(f"{flight(dice, number)}\n" for number in range(FLIGHTS))
    airlines.write_text("carrier,name\n" + "".join(f"{code},Airline {code}\n" for code in CARRIERS))
    workflow = json.loads(EXAMPLE.read_text())
    nodes = workflow["nodes"]
    nodes["flights"]["columns"] = [{"name": name, "type": kind} for name, kind in TYPES.items()]
    nodes["flights"]["location"], nodes["airlines"]["location"] = str(flights), str(airlines)
    flow.write_text(json.dumps(workflow))
    return flow, flights, airlines


def measure(programs: Path, folder: Path) -> list[Table]:
    flow, flights, airlines = lay_out(folder)
    command = (programs / "drover", "preview", "--node", "report", "--json")
    # Before DuckDB makes this process large.
    megabytes = peak_bytes(*command, flow) / 1e6

    import duckdb

    connection = duckdb.connect(config={"threads": 1})
    arguments = {"flights": str(flights), "airlines": str(airlines), "columns": TYPES}
    ours = [list(json.loads(line).values()) for line in subprocess.check_output([*command, flow]).splitlines()]

    def peer(_: Path) -> float:
        start = time.perf_counter()
        theirs = connection.execute(QUERY, arguments).fetchall()
        seconds = time.perf_counter() - start
        if not all(a[:3] == list(b[:3]) and math.isclose(a[3], b[3]) for a, b in zip(ours, theirs, strict=True)):
            sys.exit(f"The preview gives {ours}, and DuckDB {theirs}")
        return seconds

    pair = Pair(f"Preview of {FLIGHTS:,} flights", (whole_process(*command), flow), (peer, flow))
    row = pair.row(interleaved([pair.shorter, pair.longer]), least=LEAST_SPEED_UP)
    memory = Row([pair.title, f"{megabytes:.0f} MB", f"under {MOST_MEGABYTES} MB"], met=megabytes < MOST_MEGABYTES)
    return [
        Table(["Speed", "Drover (ms)", "DuckDB (ms)", "Ratio", "Target"], [row]),
        Table(["Memory", "Peak resident", "Target"], [memory]),
    ]
