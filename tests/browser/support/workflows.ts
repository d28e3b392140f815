import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { ROOT } from "./site.ts";

export type Node = { kind: string; inputs?: string[]; [field: string]: unknown };

export interface Workflow {
  drover: number;
  name?: string;
  parameters?: Record<string, Record<string, string>>;
  nodes: Record<string, Node>;
  layout?: Record<string, [number, number]>;
  [field: string]: unknown;
}

export function exampleFile(name: string): string {
  return readFileSync(join(ROOT, "examples", `${name}.drover.json`), "utf8");
}

export function example(name: string): Workflow {
  return JSON.parse(exampleFile(name));
}

/** The part of a share link from the `#` on. */
export function fragment(workflow: unknown): string {
  return `#w1=${deflateSync(JSON.stringify(workflow)).toString("base64url")}`;
}

export function read(table: string, ...columns: string[]): Node {
  return { kind: "read", table, columns: columns.map((name) => ({ name, type: "int" })) };
}

export function store(input: string): Node {
  return { kind: "store", inputs: [input], table: `${input}_copy` };
}
