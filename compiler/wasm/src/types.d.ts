/** The text of a workflow file, that text parsed, or a share link. */
export type Workflow = string | { readonly drover: number; readonly [field: string]: unknown };

export interface Options {
  /** They win over the workflow's defaults. Give a decimal, a date or a very large integer as a string. */
  parameters?: Readonly<Record<string, string | number | boolean>>;
  /** Wins over the workflow's `engine`. */
  engine?: "hive" | "pig";
  /** These stay in the script as `${name}`, whatever their defaults. `true` keeps all that are given no value. */
  keep?: boolean | readonly string[];
}

export interface Report {
  /** Errors and warnings, upstream ones first. */
  diagnostics: Diagnostic[];
  /** The parameters that are used and have no value. `run_date` stands for its formulas, unless they are kept. */
  unbound: string[];
}

export interface ScriptReport extends Report {
  /** Null if there are errors. An unbound parameter stays in it as `${name}`. */
  script: Script | null;
}

export interface JobReport extends Report {
  /** Null if there are errors or unbound parameters. From `compileBuildJob`, null if there is nothing to build. */
  job: Job | null;
}

export interface ImportOptions {
  /** The script's file name, which names the workflow and may tell the language. */
  name?: string;
  /** By default the name tells, or else the text. */
  language?: "hive" | "pig";
  /** Texts by file name: the DDL of tables, and what a Pig script imports. */
  files?: Readonly<Record<string, string>>;
  /** They become the parameters' defaults. */
  parameters?: Readonly<Record<string, string | number | boolean>>;
}

export interface ImportReport {
  /** The text of the workflow file, with its layout. Null if the script is past a limit. */
  workflow: string | null;
  /** In the order of the script. */
  remarks: Remark[];
}

export interface Remark {
  level: "error" | "kept" | "housekeeping" | "guess" | "note";
  /** Such as `unknown-statement`. */
  code: string;
  file: string;
  /** Counted from 1, and the column in characters. */
  line: number;
  column: number;
  node: string | null;
  message: string;
  help: string;
}

export interface Diagnostic {
  severity: "error" | "warning";
  /** Such as `unknown-column`. */
  code: string;
  node: string | null;
  /** Such as `columns[2].expr`: from the node, or from the workflow where there is none. Empty for the whole of it. */
  field: string;
  span: Span | null;
  message: string;
  /** How to mend it, in words. */
  help: string;
  fix: Fix | null;
}

/** Arguments for `slice` on the field's text, with an array of lines joined by line feeds. */
export interface Span {
  start: number;
  end: number;
}

export type Fix =
  /** Put `text` in place of the span, or of the whole field where there is no span. */
  | { action: "replace"; text: string }
  /** Give the field the name `text`. */
  | { action: "renameField"; text: string }
  /** Take the field out. */
  | { action: "remove" };

/** HiveQL or Pig Latin, as the engine is. That of a mixed workflow has both, and is only for reading. */
export interface Script {
  text: string;
  /** The lines from `first` to `last`, counted from 1, came from `node`. In order; other lines belong to no node. */
  origins: { first: number; last: number; node: string }[];
  /** From `firstLine`, counted from 1, the text is for `engine`. There is one part unless the workflow is mixed. */
  parts: { firstLine: number; engine: "hive" | "pig" | "mapreduce" }[];
}

/** As JSON, the body of a gateway's `POST /api/jobs`. */
export interface Job {
  version: number;
  name: string;
  steps: Step[];
  /** The path that steps spell for the folder in which they hand rows on. The gateway puts its own in its place. */
  staging?: string;
  /** For you to fill in: the id that `POST /api/files` gave for each `upload`, and for each jar with no scheme. */
  files?: Record<string, string>;
  /** For you to fill in: how many rows of each result the gateway keeps. */
  rows?: number;
  /** The Stores that change what the job reads, so that a run cannot be resumed after them. */
  rewrites?: string[];
}

export interface Step {
  title: string;
  node?: string;
  role: "prepare" | "check" | "stage" | "publish" | "show" | "cleanUp";
  /** The steps of a lane run in order, and lanes run side by side. Absent for lane 0. */
  lane?: number;
  /** Indexes of the steps that must have succeeded first. */
  needs?: number[];
  action: HiveAction | PigAction | BuildAction | MapReduceAction;
}

export interface HiveAction {
  kind: "hive";
  /** Steps with the same number share a session. */
  connection: number;
  statements: Statement[];
}

/** One script, in a session of its own. */
export interface PigAction {
  kind: "pig";
  statements: Statement[];
  /** The names of the cells that its DUMP prints. */
  columns?: string[];
  /** The path that an earlier step stored to, and this one publishes. */
  staged?: string;
}

/** Compiles a program's sources, or finds its jar and main class. It runs none of the user's code. */
export interface BuildAction {
  kind: "build";
  code:
    | { kind: "java"; sources: Record<string, string>; mapper: string; combiner: string | null; reducer: string | null }
    | { kind: "jar"; jar: string; mainClass: string | null };
  jars?: string[];
}

export interface MapReduceAction {
  kind: "mapReduce";
  /** The index of the step that builds the program. */
  program: number;
  /** What a jar's main class gets. */
  arguments: string[];
  /** The folders that hold its rows, and the one that it must write. */
  inputs: string[];
  output: string | null;
  maps: number | null;
  reduces: number | null;
  settings: Record<string, string>;
}

export interface Statement {
  text: string;
  /** Absent where the statement must simply succeed. */
  purpose?: "neededSetting" | "hint" | "warnings" | "rows";
  /** What a failure of this statement means. */
  onFailure?: string;
  /** In the statement's rows, the cell after `key` must be one of `values`, where null stands for no such cell. */
  expects?: { key: string; values: (string | null)[] }[];
  /** A file of the user's, by the path that the workflow gives. */
  upload?: string;
  /** From `line`, counted from 1, up to the next origin, the text came from `node`. */
  origins?: { line: number; node: string }[];
  /** The Store that alone needs it. A resumed run leaves it out once that is published. */
  onlyFor?: string;
}
