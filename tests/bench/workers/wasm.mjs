// Times the wasm build of `drover` or of the `peer`. `timers.py` describes what a worker does.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const loaders = {
  async drover() {
    const { compile } = await import("../../../compiler/wasm/node.js");
    return (json) => {
      const { script, diagnostics } = compile(json);
      if (!script) throw new Error(diagnostics[0].message);
    };
  },
  async peer() {
    // Only `require` looks in NODE_PATH.
    const { init, transpile, Dialect } = createRequire(import.meta.url)("@polyglot-sql/sdk");
    await init();
    return (sql) => {
      const { success, error } = transpile(sql, Dialect.Hive, Dialect.Hive);
      if (!success) throw new Error(error);
    };
  },
};

const work = await loaders[process.argv[2]]();
for await (const request of createInterface(process.stdin)) {
  const [, budget, path] = request.match(/^(\S+) (.*)$/);
  const text = readFileSync(path, "utf8");
  let [best, spent] = [Infinity, 0];
  while (spent < Number(budget)) {
    const start = performance.now();
    work(text);
    const seconds = (performance.now() - start) / 1000;
    [best, spent] = [Math.min(best, seconds), spent + seconds];
  }
  console.log(best);
}
