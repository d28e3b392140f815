import { expect, test } from "@playwright/test";
import { compile, type ImportOptions, importScript, type Remark } from "drover-compiler";

test("a script with its DDL gives a workflow that is laid out and compiles", () => {
  const { workflow } = importScript(`INSERT INTO large SELECT id FROM sales WHERE amount > \${least};`, {
    name: "daily.hql",
    files: { "sales.ddl": "CREATE TABLE sales (id bigint, amount decimal(9,2));" },
    parameters: { least: 5 },
  });
  const { name, nodes, layout } = JSON.parse(workflow ?? "");
  expect([name, nodes.sales.columns[1].type]).toEqual(["daily", "decimal(9,2)"]);
  expect(Object.keys(layout).sort()).toEqual(Object.keys(nodes).sort());
  expect(compile(workflow ?? "").script?.text).toContain("amount > 5");
});

test("the text tells its language, and an error has its place", () => {
  const { workflow, remarks } = importScript("a = LOAD '/in' AS (n:int);\nSTORE a ONTO '/out';");
  expect(JSON.parse(workflow ?? "").engine).toBe("pig");
  const error = { level: "error", file: "", line: 2, column: 9 } satisfies Partial<Remark>;
  expect(remarks).toContainEqual(expect.objectContaining(error));
});

test("a wrong call throws, and a script past the limit gives no workflow", () => {
  expect(() => importScript(1 as unknown as string)).toThrow("must be a string");
  expect(() => importScript("hello")).toThrow("needs a `language`");
  for (const options of [{ language: "sql" }, { files: new Map() }, { files: { a: 1 } }, { engine: "pig" }]) {
    expect(() => importScript("SELECT a FROM b", options as ImportOptions)).toThrow(TypeError);
  }
  const { workflow, remarks } = importScript(" ".repeat(17 << 20), { language: "hive" });
  expect([workflow, remarks[0]?.code]).toEqual([null, "too-large"]);
});
