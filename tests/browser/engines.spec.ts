import { expect, test } from "./support/test.ts";
import { type Node, read } from "./support/workflows.ts";

function folder(name: string, ...columns: string[]): Node {
  return { ...read(name, ...columns), table: undefined, location: `/data/${name}` };
}

function saving(input: string): Node {
  return { kind: "store", inputs: [input], location: "/out" };
}

test("one click changes the engine, and is undone like any edit", async ({ editor, open, page }) => {
  const large = { kind: "where", inputs: ["sales"], condition: "n > 100" };
  await open({ sales: folder("sales", "n"), large, save: saving("large") }, { name: "Large sales" });
  await editor.button("Pig").click();
  await expect(editor.button("Pig")).toHaveAttribute("aria-pressed", "true");
  const script = page.getByRole("tabpanel", { name: "Pig Latin" });
  await editor.card("large").click();
  await expect(script.locator(".marked", { hasText: "n > 100" }).locator(".keyword")).toHaveText(["FILTER", "BY"]);
  expect((await editor.saved()).engine).toBe("pig");
  const download = await editor.download("Download the script");
  expect([download.name, download.text]).toEqual(["large-sales.pig", expect.stringContaining("LOAD")]);

  await editor.button("Pig").click();
  await editor.button("Undo").click();
  await expect(editor.script).toContainText("WHERE n > 100");
  await expect(editor.button("Undo")).toBeDisabled();
});

test("what Pig would refuse shows before the switch, and stops nothing", async ({ editor, open }) => {
  const odd = { kind: "where", inputs: ["sales"], condition: "n & 1 = 1" };
  await open({ sales: folder("sales", "n"), odd, save: saving("odd") });
  const count = editor.button("Pig refuses 1 node");
  await count.click();
  await expect(editor.inspector.getByRole("note")).toContainText("Pig cannot");
  await expect(editor.card("odd").getByRole("note")).toBeVisible();
  await expect(editor.card("save").getByRole("note")).toBeHidden();
  await expect(editor.problems).toHaveCount(0);
  await expect(editor.button("Download the script")).toBeEnabled();

  await editor.button("Pig").click();
  await expect(editor.problems).toHaveText([/^odd.*Pig cannot/]);
  await expect(count).toBeHidden();

  await editor.button("Hive").click();
  await expect(count).toBeVisible();
  await editor.field("nodes.odd.condition").fill("n > 1");
  await expect(count).toBeHidden();
});

test("a CoGroup has keys and a flag for each input", async ({ editor, open }) => {
  const both = { kind: "coGroup", inputs: ["a", "b"] };
  await open({ a: folder("a", "x"), b: folder("b", "y"), both });
  await editor.card("both").click();
  const addKey = async (input: number, key: string) => {
    await editor.button(`Add to Keys ${input + 1}`).click();
    await editor.type(editor.field(`nodes.both.keys[${input}][0]`), key);
  };
  await addKey(1, "y");
  await expect(editor.field("nodes.both.keys")).toContainText("The number of keys is 0 for a, but 1 for b");
  await addKey(0, "x");
  await editor.field("nodes.both.inner").getByText("b", { exact: true }).click();
  expect((await editor.saved()).nodes.both).toEqual({ ...both, keys: [["x"], ["y"]], inner: [false, true] });
  await expect(editor.card("both")).toContainText("CoGroup x");
  await expect(editor.inspector).toContainText("array<struct<y:int>>");

  await editor.field("nodes.both.inner[1]").uncheck();
  await editor.field("nodes.both.inputs[0]").selectOption("");
  expect((await editor.saved()).nodes.both).toEqual({ kind: "coGroup", inputs: ["b"], keys: [["y"]] });
});

test("a Group and an Explode are filled in by their forms", async ({ editor, open }) => {
  await open({ sales: folder("sales", "shop", "n") });
  await editor.card("sales").click();
  await editor.component("group").click();
  await editor.button("Add to Keys").click();
  await editor.type(editor.field("nodes.group_1.keys[0]"), "shop");
  await editor.field("nodes.group_1.bag").fill("lines");
  await editor.component("explode").click();
  await editor.field("nodes.explode_1.expr").fill("ARRAY(SELECT n FROM lines ORDER BY n LIMIT 1)");
  await editor.field("nodes.explode_1.position").fill("at");
  await expect(editor.card("group_1")).toContainText("Group shop");
  await editor.scrollTo(editor.script.getByText("posexplode"));
});
