import { expect, test } from "@playwright/test";
import { check, compile, compileJob, type Options, type Workflow } from "drover-compiler";
import { filtering, link, VALID } from "./workflows.ts";

const SCRIPT = compile(VALID).script;

test.afterEach("the module still works", () => {
  expect(compile(VALID).script).toStrictEqual(SCRIPT);
});

function nested(depth: number): object {
  let value = {};
  for (let level = 0; level < depth; level++) value = { value };
  return value;
}

const wrapped = (open: string, close: string, depth: number) =>
  filtering(`${open.repeat(depth)}amount${close.repeat(depth)} > 1`);

const FAULTS: [name: string, workflow: Workflow, code: string][] = [
  ["empty text", "", "broken-json"],
  ["broken JSON", '{"drover": 1, "nodes": {', "broken-json"],
  ["half of a surrogate pair", { ...VALID, name: "\ud83d" }, "broken-json"],
  ["other JSON", "[1, 2]", "not-a-workflow"],
  ["a newer file", { drover: 2 }, "newer-file"],
  ["a cut-off link", link(VALID).slice(0, -9), "damaged-link"],
  ["a link to something else", "https://example.org/", "not-a-link"],
  ["10,000 brackets in JSON", "[".repeat(10_000) + "]".repeat(10_000), "broken-json"],
  ["an object 1,000 deep", { drover: 1, nodes: nested(1_000) }, "broken-json"],
  ["10,000 brackets in an expression", wrapped("(", ")", 10_000), "too-deep"],
  ["10,000 nested calls", wrapped("abs(", ")", 10_000), "too-deep"],
  ["10,000 additions", wrapped("1 + ", "", 10_000), "too-deep"],
];

for (const [name, workflow, code] of FAULTS) {
  test(`${name} gives one diagnostic`, () => {
    expect(check(workflow)).toMatchObject({ diagnostics: [{ severity: "error", code }] });
    expect(compile(workflow)).toMatchObject({ diagnostics: [{ code }], script: null });
    expect(compileJob(workflow)).toMatchObject({ diagnostics: [{ code }], job: null });
  });
}

test("the deepest expressions that are allowed fit on the stack", () => {
  const shapes = [
    ["(", ")"],
    ["abs(", ")"],
    ["1 + ", ""],
    ["CAST(", " AS int)"],
    ["CASE WHEN city = 'x' THEN ", " END"],
  ] as const;
  for (const [open, close] of shapes) {
    let depth = 300;
    while (depth > 0 && !compile(wrapped(open, close, depth)).script) depth--;
    expect(depth).toBeGreaterThan(100);
    expect(depth).toBeLessThan(300);
  }
});

test("long tokens fit on the stack", () => {
  const long = (piece: string) => piece.repeat(200_000);
  for (const condition of [`city = '${long("é\\'")}'`, `city = "${long("a ")}"`, `amount > 1 -- ${long("a")}`]) {
    expect(compile(filtering(condition)).script).not.toBeNull();
  }
  for (const condition of [long("a"), `\`${long("a``")}\``, `'${long("a")}`, `${long("1")}x.`, `/*${long("* ")}`]) {
    expect(check(filtering(condition)).diagnostics[0]?.severity).toBe("error");
  }
});

function expectTypeError(call: () => unknown, message: RegExp) {
  expect(call).toThrow(TypeError);
  expect(call).toThrow(message);
}

test("a workflow of the wrong type is a TypeError", () => {
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  const wrong = [undefined, null, 1, [], new Map(), Promise.resolve(), Buffer.from("{}"), check, revoked.proxy];
  for (const workflow of wrong) {
    // @ts-expect-error
    expectTypeError(() => check(workflow), /JSON text, a plain object or a share link/);
  }
});

test("an object that JSON cannot hold is a TypeError", () => {
  const cycle = { drover: 1, nodes: {} };
  cycle.nodes = cycle;
  for (const workflow of [cycle, { drover: 1, name: 1n }, { drover: 1, toJSON() {} }]) {
    expectTypeError(() => compile(workflow), /cannot be written as JSON/);
  }
});

test("an object too deep for some engines to write is refused either way", () => {
  const refusal = () => {
    try {
      return check({ drover: 1, nodes: nested(100_000) }).diagnostics[0]?.code;
    } catch (error) {
      return (error as Error).name;
    }
  };
  expect(["TypeError", "broken-json"]).toContain(refusal());
});

test("a getter that throws leaves nothing on the module's stack", () => {
  const cause = new Error("no nodes today");
  const workflow = {
    drover: 1,
    get nodes() {
      throw cause;
    },
  };
  const causes = new Set<unknown>();
  for (let call = 0; call < 20_000; call++) {
    try {
      check(workflow);
    } catch (error) {
      causes.add((error as Error).cause);
    }
  }
  expect([...causes]).toEqual([cause]);
});

test("wrong options are a TypeError that says what is wrong", () => {
  const refuses = (options: Options, message: RegExp) => expectTypeError(() => compile(VALID, options), message);
  // @ts-expect-error
  refuses("hive", /plain objects/);
  // @ts-expect-error
  refuses({ parameters: new Map([["least", "1"]]) }, /plain objects/);
  // @ts-expect-error
  refuses({ params: {} }, /unknown field `params`/);
  // @ts-expect-error
  refuses({ engine: 1 }, /expected a string/);
  // @ts-expect-error
  refuses({ parameters: { least: [1] } }, /`least` must be a string/);
  refuses({ parameters: { least: Number.NaN } }, /`least` must be a string, a finite number/);
});
