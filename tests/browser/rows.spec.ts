import { gzipSync } from "node:zlib";
import { drop } from "./support/drop.ts";
import type { Editor } from "./support/editor.ts";
import { expect as baseExpect, test } from "./support/test.ts";
import { example, exampleFile, fragment, type Node, read } from "./support/workflows.ts";

// A debug build of the worker is slow to start on a busy machine.
const expect = baseExpect.configure({ timeout: 30_000 });
test.describe.configure({ timeout: 120_000 });

const SALES = 'id,city,amount\n1,<b>Oslo</b>,10\n2,"Bergen, west",\n3,Oslo,30\n';

const tally = (editor: Editor, node: string) => editor.card(node).locator(".face .tally");
const panel = (editor: Editor) => editor.page.getByRole("tabpanel", { name: "Rows" });
const cells = (editor: Editor) => panel(editor).getByRole("cell");

function numbers(count: number): string {
  return `n\n${Array.from({ length: count }, (_, index) => index).join("\n")}\n`;
}

function storedSamples(editor: Editor): Promise<number> {
  return editor.page.evaluate(async () => {
    const done = <T>(request: IDBRequest<T>) =>
      new Promise<T>((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await done(indexedDB.open("drover.samples.1"));
    return done(database.transaction("samples").objectStore("samples").count());
  });
}

test("a dropped file becomes a Read with rows, in one step, and only then is the worker loaded", async ({
  editor,
  page,
  open,
}) => {
  await open({});
  await page.getByRole("tab", { name: "Rows" }).click();
  await expect(panel(editor)).toContainText("Drop a file on a Read");
  expect(page.workers()).toEqual([]);

  await drop({ "Sales 2024.csv": SALES }, editor.canvas);
  await expect(tally(editor, "sales_2024")).toHaveText("3 rows");
  await expect(cells(editor)).toHaveText(["1", "<b>Oslo</b>", "10", "2", "Bergen, west", "NULL", "3", "Oslo", "30"]);
  await expect(panel(editor)).toContainText("3 rows from the sample");
  await expect(editor.inspector.getByRole("group", { name: "Sample" })).toContainText("fill in location");

  await panel(editor).getByRole("button", { name: /^city/ }).focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const profile = page.getByRole("region", { name: "Profile of amount" });
  await expect(profile).toContainText("1 null, 2 distinct");
  await expect(profile.getByRole("listitem")).toHaveText(["10 1", "30 1"]);

  const saved = await editor.saved();
  expect(saved.nodes.sales_2024).toMatchObject({ format: { kind: "csv", header: true }, columns: { length: 3 } });
  expect(JSON.stringify(saved)).not.toContain("Oslo");
  await page.keyboard.press("Control+z");
  await expect(editor.cards).toHaveCount(0);
  await page.keyboard.press("Control+y");
  await expect(tally(editor, "sales_2024")).toHaveText("3 rows");
});

test("a sample follows a new name, and stays with its draft until it is removed", async ({ editor, page, open }) => {
  await open({ all: read("numbers", "n") }, { name: "Mine" });
  await drop({ "a.csv": numbers(5), "b.csv.gz": gzipSync(numbers(7)), _SUCCESS: "" }, editor.card("all"));
  await expect(tally(editor, "all")).toHaveText("12 rows");
  await editor.rename("every");
  await expect(tally(editor, "every")).toHaveText("12 rows");
  await page.reload();
  await expect(tally(editor, "every")).toHaveText("12 rows");

  await drop({ "other.json": JSON.stringify({ drover: 1, nodes: { other: read("numbers", "n") } }) }, editor.canvas);
  await expect(editor.card("other")).toBeVisible();
  await editor.button("Open").click();
  await editor.dialog.getByRole("button", { name: /^Mine/ }).click();
  await expect(tally(editor, "every")).toHaveText("12 rows");

  expect(await storedSamples(editor)).toBe(1);
  await editor.card("every").click();
  await editor.button("Remove the sample").click();
  await expect(tally(editor, "every")).toHaveCount(0);
  await expect.poll(() => storedSamples(editor)).toBe(0);
});

test("pasted cells and a chosen file give Reads their columns", async ({ editor, page, open }) => {
  await open({ empty: { kind: "read" } });
  await page.evaluate(() => navigator.clipboard.writeText("People\r\nname\tborn\r\nAda\t1815\r\nAlan\t1912\r\n"));
  await page.keyboard.press("Control+v");
  await expect(cells(editor)).toHaveText(["Ada", "1815", "Alan", "1912"]);
  await expect(editor.inspector).toContainText("above the table, such as People. You can change that below.");

  await editor.card("empty").click();
  const chooser = page.waitForEvent("filechooser");
  await editor.button("Choose a sample…").press("Enter");
  const buffer = Buffer.from('{"text": null}\n{"text": ""}\n{"text": "NULL"}\n');
  await (await chooser).setFiles({ name: "texts.json", mimeType: "application/json", buffer });
  await expect(cells(editor)).toHaveText(["NULL", "", "NULL"]);
  await expect(cells(editor)).toHaveClass(["null", "", ""]);
  expect((await editor.saved()).nodes.empty).toMatchObject({ format: { kind: "json" }, columns: [{ name: "text" }] });
});

test("files with the same columns are one Read, and a file of no rows is refused", async ({ editor, open }) => {
  await open({});
  const picture = Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108", "hex");
  await drop({ "a.csv": numbers(2), "b.csv": numbers(3), "sales.csv": SALES, "z.png": picture }, editor.canvas);
  await expect(editor.cards.locator(".tally")).toHaveText(["5 rows", "3 rows"]);
  await expect(editor.page.getByRole("alert")).toContainText("No Read can take z.png");
  await editor.button("Undo").click();
  await expect(editor.cards).toHaveCount(0);
});

test("a join's wires show what it drops and adds, and follow edits", async ({ editor, page, open }) => {
  const both: Node = { kind: "join", inputs: ["a", "b"], on: "x = y" };
  await open({ a: read("a", "x"), b: read("b", "y"), both });
  await drop({ "a.csv": "x\n1\n2\n3\n" }, editor.card("a"));
  await expect(tally(editor, "b")).toHaveText("No sample");
  await editor.card("both").click();
  await expect(panel(editor)).toContainText("b: It has no sample. Drop a file on that node");

  await drop({ "b.csv": "y\n1\n1\n1\n2\n" }, editor.card("b"));
  await expect(tally(editor, "both")).toHaveText("4 rows");
  await expect(editor.wire("a to both").locator("text")).toHaveText(["+2", "−1"]);
  await editor.card("both").click();
  await expect(panel(editor)).toContainText("Rows of a dropped for having no partner: 1 of 3.");

  await editor.type(editor.field("nodes.both.on"), "x = y + 1");
  await page.keyboard.press("Escape");
  await expect(cells(editor)).toHaveText(["2", "1", "2", "1", "2", "1", "3", "2"]);
  await editor.field("nodes.both.type").selectOption("left");
  await expect(editor.wire("a to both").locator("text")).toHaveText(["+2"]);
});

test("it names what it cannot evaluate, and where a run would fail", async ({ editor, open }) => {
  const columns = [{ expr: "n" }, { expr: "reflect('java.lang.Math', 'abs', n)", name: "far" }];
  await open({
    all: read("numbers", "n"),
    wider: { kind: "select", inputs: ["all"], columns },
    small: { kind: "assert", inputs: ["all"], condition: "n < 1", message: "Too large" },
  });
  await drop({ "n.csv": numbers(2) }, editor.card("all"));
  await expect(tally(editor, "small")).toHaveText("Fails on these rows");
  await editor.card("wider").click();
  await expect(cells(editor)).toHaveText(["0", "?", "1", "?"]);
  await expect(panel(editor)).toContainText(/far is not known.*reflect/);
  await editor.card("small").click();
  await expect(panel(editor)).toContainText("Too large");
});

test("an edit ends a computation that would take minutes", async ({ editor, page, open }) => {
  const pairs: Node = { kind: "join", inputs: ["a", "b"], on: "md5(concat(n, m)) = 'x'" };
  const b: Node = { kind: "select", inputs: ["a"], columns: [{ expr: "n", name: "m" }] };
  await open({ a: read("a", "n"), b, pairs });
  await drop({ "n.csv": numbers(20_000) }, editor.card("a"));
  await expect(tally(editor, "b")).toHaveText("20,000 rows");
  await expect(panel(editor)).toContainText("the first 100 shown");
  await editor.card("pairs").click();
  await expect(panel(editor)).toContainText("Computing");
  await editor.type(editor.field("nodes.pairs.on"), "n = m");
  await expect(tally(editor, "pairs")).toHaveText("20,000 rows");
  await expect.poll(() => page.workers().length).toBe(1);
});

test("a full store is said, and loses neither the rows nor the workflow", async ({ editor, page, site, open }) => {
  await open({});
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.url).origin, quotaSize: 1 });
  await drop({ "sales.csv": SALES }, editor.canvas);
  await expect(page.getByRole("alert")).toContainText("a sample will be gone after a reload");
  await expect(tally(editor, "sales")).toHaveText("3 rows");
  await page.reload();
  await editor.card("sales").click();
  await page.getByRole("tab", { name: "Rows" }).click();
  await expect(panel(editor)).toContainText("This browser no longer has its sample");
});

test("the examples come with their rows", async ({ editor, page, site }) => {
  await editor.visit(site.url + fragment(example("worst-delays")));
  await expect(tally(editor, "report")).toHaveText("5 rows");

  await drop({ "events.drover.json": exampleFile("daily-events") }, editor.canvas);
  await editor.card("raw").locator(".face").click();
  await page.getByRole("tab", { name: "Rows" }).click();
  await editor.button("rejects").click();
  await expect(panel(editor).getByRole("status")).toContainText("raw.rejects 2 rows");
  await expect(editor.card("raw").locator(".output .tally")).toHaveText("2 rows");
});
