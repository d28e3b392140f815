"""Loads a gateway with jobs and listeners, and times a download against beeline's, on the sandbox's Hive."""

import asyncio
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPResponse
from pathlib import Path
from typing import Any

from report import Row, Table

JOBS = 200
LISTENERS = 1_000
ROWS = 5_000_000
ROUNDS = 3
HOLD_SECONDS = 20
MOST_MEGABYTES = 100
LEAST_SPEED_UP = 2

QUERY = "SELECT * FROM orders"


@dataclass
class Gateway:
    port: int
    token: str
    pid: int

    def open(self, path: str, body: bytes | None = None) -> HTTPResponse:
        headers = {"Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}/api/{path}", body, headers)
        response: HTTPResponse = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        return response

    def ask(self, path: str, body: bytes | None = None) -> Any:
        with self.open(path, body) as response:
            return json.loads(response.read() or "null")

    def submit(self, text: str, purpose: str = "work", rows: int | None = None) -> str:
        action = {"kind": "hive", "connection": 0, "statements": [{"text": text, "purpose": purpose}]}
        job = {"version": 1, "name": "", "rows": rows, "steps": [{"title": "", "role": "check", "action": action}]}
        return str(self.ask("jobs", json.dumps(job).encode())["id"])

    def finish(self, job: str) -> str:
        with self.open(f"jobs/{job}/events") as events:
            outcome = json.loads(events.read().splitlines()[-1])["outcome"]
        assert outcome["state"] == "succeeded", outcome
        return job

    def peak_megabytes(self) -> float:
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{self.pid}/status").read_text())
        assert peak
        return int(peak[1]) * 1024 / 1e6


@contextmanager
def sandbox(program: Path, environment: dict[str, str]) -> Iterator[Gateway]:
    command: list[str | Path] = [program, "--sandbox", "--port", "0", "--watch-stdin"]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        address = re.fullmatch(r"http://127.0.0.1:(\d+)/#token=(\S+)\n", process.stdout.readline())
        assert address
        yield Gateway(int(address[1]), address[2], process.pid)


async def crowd(gateway: Gateway) -> int:
    """Returns how many listeners did not hear their job succeed, with the very events that the history holds."""
    # The first job holds the others back until all listeners are there.
    sleep = f"reflect('java.lang.Thread', 'sleep', {HOLD_SECONDS * 1000}L)"
    gateway.submit(f"SELECT {sleep}")
    jobs = [gateway.submit(f"SELECT {number}", "rows") for number in range(JOBS)]

    async def connect(job: str) -> tuple[str, asyncio.StreamReader, asyncio.StreamWriter]:
        reader, writer = await asyncio.open_connection("127.0.0.1", gateway.port)
        head = f"GET /api/jobs/{job}/events HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {gateway.token}"
        writer.write(f"{head}\r\n\r\n".encode())
        await reader.readuntil(b"\r\n\r\n")
        return job, reader, writer

    listeners = [await connect(jobs[number % JOBS]) for number in range(LISTENERS)]
    assert sum(run["state"] == "waiting" for run in gateway.ask(f"jobs?limit={JOBS}")) == JOBS
    heard = await asyncio.gather(*(reader.read() for _, reader, _ in listeners))
    errors = 0
    for (job, _, writer), lines in zip(listeners, heard, strict=True):
        writer.close()
        events = [line for line in lines.splitlines() if line]
        with gateway.open(f"jobs/{job}/events") as kept:
            errors += events != kept.read().splitlines() or b'"succeeded"' not in events[-1]
    return errors


def write_orders(folder: Path) -> None:
    folder.mkdir()
    with (folder / "rows").open("w") as file:
        for n in range(ROWS):
            file.write(f"{n}\tcustomer {n * 7919 % 100_000}\t2024-{n % 12 + 1:02}-{n % 28 + 1:02}\t")
            file.write(f"{n * 31 % 100_000 / 100:.2f}\t{n % 9}\n")


def measure(programs: Path, folder: Path) -> list[Table]:
    program, environment = programs / "drover-gateway", {**os.environ, "DROVER_HOME": str(folder / "home")}
    subprocess.run([program, "fetch"], env=environment, check=True)
    # Each listener is an open file, here and in the gateway.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * LISTENERS), most))
    write_orders(folder / "orders")
    ours, theirs = folder / "drover.csv", folder / "beeline.csv"

    with sandbox(program, environment) as gateway:
        columns = "id BIGINT, customer STRING, day STRING, amount DECIMAL(7,2), items INT"
        place = f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '{folder / 'orders'}'"
        gateway.finish(gateway.submit(f"CREATE EXTERNAL TABLE orders ({columns}) {place}"))
        errors, crowded = asyncio.run(crowd(gateway)), gateway.peak_megabytes()

    with sandbox(program, environment) as gateway:

        def drover() -> None:
            job = gateway.finish(gateway.submit(QUERY, "rows", ROWS))
            with gateway.open(f"jobs/{job}/results/0/csv") as rows, ours.open("wb") as file:
                shutil.copyfileobj(rows, file)

        def beeline() -> None:
            options = ["--silent=true", "--incremental=true", "--outputformat=csv2", "-e", QUERY]
            with theirs.open("wb") as file:
                subprocess.run([program, "beeline", *options], env=environment, stdout=file, check=True)

        # Hive starts, and compiles its hot code for both.
        drover()
        seconds: list[list[float]] = [[], []]
        for _ in range(ROUNDS):
            for way, times in zip((drover, beeline), seconds, strict=True):
                start = time.perf_counter()
                way()
                times.append(time.perf_counter() - start)
        downloading = gateway.peak_megabytes()

    # Hive reads the parts of a large file in any order.
    rows, peer_rows = (sorted(file.read_bytes().splitlines()[1:]) for file in (ours, theirs))
    assert len(rows) == ROWS and rows == peer_rows, "the two downloads differ"
    shorter, longer = map(statistics.median, seconds)
    small = f"under {MOST_MEGABYTES} MB"
    load = f"{JOBS} jobs queued, {LISTENERS:,} listeners"
    figures = [
        Row([f"{load}: errors", str(errors), "none"], met=not errors),
        Row([f"{load}: peak resident", f"{crowded:.0f} MB", small], met=crowded < MOST_MEGABYTES),
        Row([f"{ROWS:,} rows: peak resident", f"{downloading:.0f} MB", small], met=downloading < MOST_MEGABYTES),
    ]
    cells = [f"{ROWS:,} rows", f"{shorter:.1f}", f"{longer:.1f}", f"{longer / shorter:.2f}x"]
    speed = Row([*cells, f"at least {LEAST_SPEED_UP}x"], met=longer / shorter >= LEAST_SPEED_UP)
    return [
        Table(["The gateway's process", "Figure", "Target"], figures),
        Table(["From a query to a CSV file", "Drover (s)", "beeline (s)", "Ratio", "Target"], [speed]),
    ]
