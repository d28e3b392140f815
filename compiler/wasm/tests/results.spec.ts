import { expect, test } from "@playwright/test";
import init, {
  check,
  compile,
  compileBuildJob,
  compileJob,
  type Diagnostic,
  type Job,
  type Report,
  type Step,
} from "drover-compiler";
import { filtering, link, ON_FILES, VALID } from "./workflows.ts";

test("a valid workflow has nothing to report, with or without init", async () => {
  expect(check(VALID)).toStrictEqual({ diagnostics: [], unbound: [] } satisfies Report);
  await init();
  expect(check(VALID).diagnostics).toEqual([]);
});

test("text, an object, a link and a fragment give the same script", () => {
  const report = compile(VALID);
  expect(report.script?.text).toContain("WHERE amount > 100");
  for (const form of [JSON.stringify(VALID), link(VALID), new URL(link(VALID)).hash]) {
    expect(compile(form)).toStrictEqual(report);
  }
});

test("origins lead from a line to its node", () => {
  const { script } = compile(VALID);
  const line = 1 + (script?.text.split("\n").findIndex((text) => text.includes("amount > 100")) ?? -1);
  expect(script?.origins.find(({ first, last }) => first <= line && line <= last)?.node).toBe("large");
});

test("a diagnostic has its place and its fix, and there is no script or job", () => {
  const workflow = filtering("amuont > 100");
  const diagnostic: Diagnostic = {
    severity: "error",
    code: "unknown-column",
    node: "large",
    field: "condition",
    span: { start: 0, end: 6 },
    message: expect.stringContaining("`amuont`") as never,
    help: expect.stringContaining("`amount`") as never,
    fix: { action: "replace", text: "amount" },
  };
  expect(compile(workflow)).toStrictEqual({ diagnostics: [diagnostic], unbound: [], script: null });
  expect(compileJob(workflow)).toStrictEqual({ diagnostics: [diagnostic], unbound: [], job: null });
});

test("a misspelt field is renamed, and an unknown one removed", () => {
  const fixes = (fields: object) => check(filtering("amount > 1", fields)).diagnostics.map(({ fix }) => fix);
  expect(fixes({ noet: "" })).toStrictEqual([{ action: "renameField", text: "note" }] satisfies Diagnostic["fix"][]);
  expect(fixes({ colour: "" })).toStrictEqual([{ action: "remove" }] satisfies Diagnostic["fix"][]);
});

test("spans count UTF-16 units, across an array of lines", () => {
  const lines = ["city = '東京 🐑'", "AND amuont > 100"];
  const span = check(filtering(lines)).diagnostics[0]?.span;
  expect(lines.join("\n").slice(span?.start, span?.end)).toBe("amuont");
});

test("text beyond ASCII reaches the script", () => {
  expect(compile(filtering("city = 'Zürich 東京'")).script?.text).toContain("'Zürich 東京'");
});

test("parameters are strings, numbers or booleans", () => {
  const workflow = filtering("amount > ${least} OR ${open}");
  const script = compile(workflow, { parameters: { least: 7, open: true } }).script;
  expect(script?.text).toMatch(/amount > 7 OR true/i);
  expect(compile(workflow, { parameters: { least: "7", open: "true" } }).script).toEqual(script);
  expect(check(workflow, { parameters: { least: "many" } }).diagnostics[0]?.code).toBe("parameter-misfit");
});

test("an unbound parameter stays in the script, and holds back the job", () => {
  const workflow = filtering("amount > ${least}");
  expect(compile(workflow).script?.text).toContain("amount > (${least})");
  expect(compileJob(workflow)).toStrictEqual({ diagnostics: [], unbound: ["least"], job: null });
});

test("the engine option wins over the workflow's", () => {
  expect(compile({ ...VALID, engine: "pig" }, { engine: "hive" })).toStrictEqual(compile(VALID));
});

test("Pig gets Pig Latin, and says what it refuses", () => {
  const { script, diagnostics } = compile(ON_FILES, { engine: "pig" });
  expect(diagnostics).toEqual([]);
  expect(script?.text).toMatch(/FILTER \w+ BY amount > 100/);
  expect(compile({ ...ON_FILES, engine: "pig" }).script).toEqual(script);
  expect(check(VALID, { engine: "pig" }).diagnostics[0]).toMatchObject({ code: "pig-refuses", node: "sales" });
});

type FieldsWithin<T> = T extends (infer Item)[]
  ? FieldsWithin<Item>
  : T extends object
    ? { [Field in keyof T]-?: Field | FieldsWithin<T[Field]> }[keyof T]
    : never;

test("a job is plain data, with no field that its type lacks", () => {
  const fields: Record<FieldsWithin<Job>, 0> = {
    ...{ version: 0, name: 0, steps: 0, title: 0, node: 0, role: 0, needs: 0, action: 0, kind: 0, connection: 0 },
    ...{ statements: 0, text: 0, purpose: 0, onFailure: 0, expects: 0, key: 0, values: 0, origins: 0, line: 0 },
    ...{ columns: 0, staged: 0, onlyFor: 0, rewrites: 0 },
  };
  const save = { ...ON_FILES.nodes.save, table: "large_sales" };
  const workflows = { hive: { ...ON_FILES, nodes: { ...ON_FILES.nodes, save } }, pig: { ...ON_FILES, engine: "pig" } };
  for (const [engine, workflow] of Object.entries(workflows)) {
    const { job } = compileJob(workflow);
    expect(JSON.parse(JSON.stringify(job, Object.keys(fields)))).toStrictEqual(job);
    const published = job?.steps.filter(({ role }) => role === "publish");
    expect(published).toMatchObject([{ node: "save", action: { kind: engine } }]);
  }
});

test("a mixed workflow has parts and lanes, and its programs can be built while it is broken", () => {
  const [sources, columns] = [{ "M.java": "class M {}" }, [{ name: "n", type: "int" }]];
  const nodes = {
    numbers: { kind: "read", table: "numbers", columns },
    own: { kind: "mapReduceJava", inputs: ["numbers"], sources, mapper: "M", reduces: 2, columns },
    save: { kind: "store", inputs: ["own"], engine: "pig", location: "/out" },
  };
  const engines = compile({ drover: 1, nodes }).script?.parts.map(({ engine }) => engine);
  expect(new Set(engines)).toEqual(new Set(["hive", "mapreduce", "pig"]));
  const { job } = compileJob({ drover: 1, nodes });
  expect(job?.steps.find(({ action }) => action.kind === "mapReduce")).toStrictEqual({
    title: expect.any(String) as never,
    node: "own",
    role: "stage",
    lane: expect.any(Number) as never,
    needs: expect.arrayContaining([0]) as never,
    action: {
      kind: "mapReduce",
      program: 0,
      arguments: [],
      inputs: [expect.stringContaining(`${job?.staging}/`) as never],
      output: expect.any(String) as never,
      maps: null,
      reduces: 2,
      settings: {},
    },
  } satisfies Step);

  const built = compileBuildJob({ drover: 1, nodes: { ...nodes, save: { kind: "store" } } }).job;
  expect(built?.steps.map(({ action }) => action)).toStrictEqual([
    { kind: "build", code: { kind: "java", sources, mapper: "M", combiner: null, reducer: null } },
  ] satisfies Step["action"][]);
  expect(compileBuildJob(VALID).job).toBeNull();
});
