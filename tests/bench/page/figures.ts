// `editor.py` puts the workflows and files into a folder, and reads the figures from there.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Workflow } from "../../browser/support/workflows.ts";

export function inFolder(name: string): string {
  const folder = process.env.BENCH_FOLDER;
  if (!folder) throw new Error("Run this with ./x bench page");
  return join(folder, name);
}

export function workflow(name: string): Workflow {
  return JSON.parse(readFileSync(inFolder(`${name}.drover.json`), "utf8"));
}

export function record(name: string, figures: number[]) {
  writeFileSync(inFolder(`${name}.figures`), JSON.stringify(figures));
}
