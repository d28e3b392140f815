"""Times the way from a one-line edit of a MapReduce program to its compile errors: through a gateway, and with javac."""

import itertools
import json
import os
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from report import Pair, Table
from timers import Timer, interleaved

LEAST_SPEED_UP = 2

WORDS = """import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;

public class Words@N extends Mapper<LongWritable, Text, Text, IntWritable> {
  private final Set<String> ignored = new HashSet<>();
  private final Map<String, Integer> counts = new TreeMap<>();

  @Override
  protected void setup(Context context) {
    ignored.addAll(context.getConfiguration().getStringCollection("words.ignored"));
  }

  @Override
  protected void map(LongWritable offset, Text line, Context context) {
    int weight = 1;
    for (String word : line.toString().toLowerCase(Locale.ROOT).split("[^a-z]+")) {
      if (word.isEmpty() || ignored.contains(word)) {
        context.getCounter("Words", "ignored").increment(1);
      } else {
        counts.merge(word, weight, Integer::sum);
      }
    }
  }

  @Override
  protected void cleanup(Context context) throws IOException, InterruptedException {
    for (Map.Entry<String, Integer> count : counts.entrySet()) {
      context.write(new Text(count.getKey()), new IntWritable(count.getValue()));
    }
  }
}
"""
SUM = """import java.io.IOException;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;

public class Sum@N extends Reducer<Text, IntWritable, Text, LongWritable> {
  @Override
  protected void reduce(Text word, Iterable<IntWritable> counts, Context context)
      throws IOException, InterruptedException {
    long sum = 0;
    for (IntWritable count : counts) {
      sum += count.get();
    }
    context.write(word, new LongWritable(sum));
  }
}
"""
EDITED_LINE = "    int weight = 1;"
ERROR = f"Words0.java:{WORDS.splitlines().index(EDITED_LINE) + 1}: "
EDITS = itertools.count()


def write_program(folder: Path, pairs: int) -> Path:
    folder.mkdir()
    for number, (name, text) in itertools.product(range(pairs), {"Words": WORDS, "Sum": SUM}.items()):
        (folder / f"{name}{number}.java").write_text(text.replace("@N", str(number)))
    return folder


def edit(program: Path) -> list[Path]:
    """No edit is like an earlier one, so no cache has its answer."""
    edited = WORDS.replace("@N", "0").replace(EDITED_LINE, f"    int weight = unknown{next(EDITS)};")
    (program / "Words0.java").write_text(edited)
    return sorted(program.glob("*.java"))


def gateway_timer(address: str) -> Timer:
    url, token = address.strip().split("/#token=")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(path: str, body: object = None) -> list[str]:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        with opener.open(urllib.request.Request(f"{url}/api/{path}", data, headers)) as answer:
            return list(answer.read().decode().splitlines())

    def timer(program: Path) -> float:
        files, start = edit(program), time.perf_counter()
        sources = {file.name: file.read_text() for file in files}
        code = {"kind": "java", "sources": sources, "mapper": "Words0", "reducer": "Sum0"}
        step = {"title": "Build", "role": "prepare", "action": {"kind": "build", "code": code}}
        [accepted] = call("jobs", {"version": 1, "name": "bench", "steps": [step]})
        return time_of_error(start, call(f"jobs/{json.loads(accepted)['id']}/events?from=0")[-1])

    return timer


def javac_timer(class_path: Path) -> Timer:
    def timer(program: Path) -> float:
        files, start = edit(program), time.perf_counter()
        command: list[str | Path] = ["javac", "-proc:none", "-cp", class_path, "-d", program, *files]
        return time_of_error(start, subprocess.run(command, capture_output=True, text=True, check=False).stderr)

    return timer


def time_of_error(start: float, said: str) -> float:
    return time.perf_counter() - start if ERROR in said else sys.exit(f"expected an error at {ERROR}{said}")


def measure(programs: Path, folder: Path) -> list[Table]:
    program, environment = programs / "drover-gateway", {**os.environ, "DROVER_HOME": str(folder / "home")}
    subprocess.run([program, "fetch"], env=environment, check=True)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    javac = javac_timer(next(cache.glob("drover/jars/pig-*/hadoop-common-*.jar")).with_name("*"))
    command: list[str | Path] = [program, "--sandbox", "--lazy", "--port", "0", "--watch-stdin"]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as gateway:
        assert gateway.stdin and gateway.stdout
        drover = gateway_timer(gateway.stdout.readline())
        pairs = []
        for count in (1, 10):
            sources, lines = write_program(folder / str(count), count), count * (WORDS + SUM).count("\n")
            pairs.append(Pair(f"{2 * count} files, {lines} lines", (drover, sources), (javac, sources)))
        times = interleaved([case for pair in pairs for case in (pair.shorter, pair.longer)])
        gateway.stdin.close()
        gateway.wait()
    rows = [pair.row(times, least=LEAST_SPEED_UP) for pair in pairs]
    return [Table(["From an edit to its errors", "Drover (ms)", "javac (ms)", "Ratio", "Target"], rows)]
