import { expect, test } from "./support/test.ts";
import { example, exampleFile, read, store } from "./support/workflows.ts";

test("the script follows the typing, and marks the selected node's lines", async ({ editor, site, page }) => {
  await editor.visit(site.url);
  await editor.card("summer").click();
  const marked = editor.script.locator(".marked");
  await expect(marked.filter({ hasText: "BETWEEN 6 AND 8" })).toBeInViewport();
  await editor.type(editor.field("nodes.summer.condition"), "dest = '北京'");
  await expect(marked.filter({ hasText: "dest = " })).toBeInViewport();
  await page.keyboard.press("Control+z");
  await expect(editor.field("nodes.summer.condition")).toHaveValue("month BETWEEN 6 AND 8");
  await expect(editor.button("Undo")).toBeDisabled();

  const script = await editor.download("Download the script");
  expect(script.name).toBe("worst-summer-delays.hql");
  expect(script.text).toContain("BETWEEN 6 AND 8");
  await editor.button("Copy the script").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(script.text);
});

test("a problem shows as a badge, leads to its span, and is fixed with a click", async ({ editor, open, page }) => {
  const condition = (column: string) => `'延误' <> '' AND ${column} > 1`;
  await open({
    a: read("a", "amount"),
    large: { kind: "where", inputs: ["a"], condition: condition("amuont") },
    out: store("large"),
  });
  await expect(editor.card("large").getByTitle("1 problem")).toBeVisible();
  await expect(editor.button("Download the script")).toBeDisabled();
  await editor.problems.click();
  await expect(editor.field("nodes.large.condition")).toBeFocused();
  expect(await page.evaluate(() => getSelection()?.toString())).toBe("amuont");
  await expect(editor.inspector.locator("mark")).toHaveText("amuont");
  await editor.button("Fix").click();
  await expect(editor.field("nodes.large.condition")).toHaveValue(condition("amount"));
  await expect(editor.problems).toHaveCount(0);
});

test("a node's columns are at hand", async ({ editor, open, page }) => {
  await open({ a: read("a", "id", "from"), picked: { kind: "select", inputs: ["a"] } });
  await editor.card("picked").click();
  await editor.button("Add to Columns").click();
  await expect(editor.field("nodes.picked.columns[0].expr")).toBeFocused();
  await page.getByRole("region", { name: "Input columns" }).getByText("from").click();
  await page.keyboard.type(" / 2");
  await expect(editor.field("nodes.picked.columns[0].expr")).toHaveValue("`from` / 2");
  await page.keyboard.press("Tab");
  await page.keyboard.type("half");
  await expect(page.getByRole("region", { name: "Output columns" }).getByRole("listitem")).toHaveText(["half double"]);
});

test("a Read takes a pasted header, escaped separators and reordered columns", async ({ editor, open }) => {
  await open({ a: { kind: "read", location: "/in", format: { fieldSeparator: "\t" } } });
  await editor.card("a").click();
  const separator = editor.field("nodes.a.format.fieldSeparator");
  await expect(separator).toHaveValue("\\t");
  await editor.type(separator, "\\001");
  await editor.button("Paste many…", editor.field("nodes.a.columns")).click();
  await editor.page.getByLabel("Columns to add").fill("id,unit price,spare");
  await editor.button("Add 3 columns").click();
  await editor.button("Remove Columns 3").click();
  await editor.button("Move Columns 2 up").click();
  const columns = ["unit_price", "id"].map((name) => ({ name, type: "string" }));
  expect((await editor.saved()).nodes.a).toEqual({
    kind: "read",
    location: "/in",
    format: { fieldSeparator: "\u0001" },
    columns,
  });
  await editor.type(separator, "");
  expect((await editor.saved()).nodes.a).not.toHaveProperty("format");
});

test("renaming a node updates all that names it", async ({ editor, site, page }) => {
  await editor.visit(site.url);
  await editor.card("totals").click();
  await editor.rename("Flights");
  await expect(page.getByText("Another node is called")).toBeVisible();
  await editor.card("totals").click();
  await page.keyboard.press("F2");
  await expect(page.getByLabel("Node name")).toBeFocused();
  await page.keyboard.type("per_carrier");
  // Clicking elsewhere confirms the name too.
  await editor.card("named").click();
  await expect(editor.field("nodes.named.on")).toHaveValue("per_carrier.carrier = airlines.carrier");
  expect(await editor.saved()).toEqual(JSON.parse(exampleFile("worst-delays").replaceAll("totals", "per_carrier")));
});

test("a click from a new name into the form lands in its field", async ({ editor, site, page }) => {
  await editor.visit(site.url);
  await editor.card("five").click();
  await editor.type(page.getByLabel("Node name"), "top");
  await editor.field("nodes.five.count").click();
  await expect(editor.field("nodes.top.count")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(editor.card("top")).toBeFocused();
});

test("parameters are added, renamed and removed", async ({ editor, open, page }) => {
  await open({}, { parameters: { day: { type: "date" }, spare: { type: "int" } } });
  await editor.type(page.getByLabel("Name of day"), "since");
  await page.keyboard.press("Enter");
  await editor.button("Remove spare").click();
  await editor.type(page.getByLabel("Add to Parameters"), "suffix");
  await page.keyboard.press("Enter");
  await expect(editor.field("parameters.suffix.type")).toBeFocused();
  await editor.type(editor.field("parameters.suffix.default"), '""');
  expect((await editor.saved()).parameters).toEqual({
    since: { type: "date" },
    suffix: { type: "string", default: "" },
  });
});

test("what the editor does not understand is shown, and survives a save", async ({ editor, open }) => {
  const nodes = {
    a: { ...read("a", "id"), format: ["odd"], colour: { deep: [1] } },
    b: { kind: "teleport", inputs: ["a"], speed: 9 },
    c: { kind: "select", inputs: ["a"], columns: [7, { expr: ["id +", "1"], nmae: "n" }] },
    d: { kind: "join", type: "SIDEWAYS", inputs: ["a", "gone", "c"] },
    e: 5 as never,
  };
  await open(nodes, { future: true });
  await expect(editor.field("future")).toHaveValue("true");
  const shown = {
    "a.format": '["odd"]',
    "a.colour": '{"deep":[1]}',
    "b.speed": "9",
    "c.columns[0]": "7",
    "c.columns[1].expr": "id +\n1",
    "c.columns[1].nmae": '"n"',
    "d.type": "SIDEWAYS",
    "d.inputs[1]": "gone",
    "e.kind": "",
  };
  for (const [path, value] of Object.entries(shown)) {
    await editor.card(path.charAt(0)).click();
    await expect(editor.field(`nodes.${path}`)).toHaveValue(value);
  }
  expect(await editor.saved()).toEqual({ drover: 1, nodes, future: true });
});

test("markup in a workflow stays text", async ({ editor, open, page }) => {
  const markup = "<u>x</u>";
  await open({ [markup]: { ...read("a", markup), note: markup, [markup]: markup } }, { name: markup });
  await editor.card(markup).click();
  await expect(editor.card(markup)).toContainText(markup);
  await expect(editor.problems.first()).toContainText(markup);
  await expect(page.locator("u")).toHaveCount(0);
});

test("looking at every form changes nothing", async ({ editor, site }) => {
  await editor.visit(site.url);
  for (const name of Object.keys(example("worst-delays").nodes)) await editor.card(name).click();
  await expect(editor.button("Undo")).toBeDisabled();
  expect(await editor.download("Save")).toEqual({
    name: "worst-summer-delays.drover.json",
    text: exampleFile("worst-delays"),
  });
});
