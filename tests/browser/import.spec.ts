import { AxeBuilder } from "@axe-core/playwright";
import { drop, paste } from "./support/drop.ts";
import type { Editor } from "./support/editor.ts";
import { expect as baseExpect, test } from "./support/test.ts";
import { read, store } from "./support/workflows.ts";

// A debug build of the worker is slow to start on a busy machine.
const expect = baseExpect.configure({ timeout: 30_000 });
test.describe.configure({ timeout: 120_000 });

const DDL = "CREATE TABLE sales (id bigint, amount decimal(9,2));";
const QUERY = "INSERT OVERWRITE TABLE large\nSELECT id FROM sales WHERE amount > 100;\n";

const report = (editor: Editor) => editor.page.getByRole("tabpanel", { name: "Import" });

test("a pasted script fills an empty workflow in one step, and its report leads to the nodes", async ({
  editor,
  open,
  page,
}) => {
  await open({});
  await paste("a = LOAD '/in' AS (n:int);\nb = FILTER a BY n > 1;\nSTORE b INTO '/out';\n<b>c</b>;\n", editor.canvas);
  await expect(report(editor).getByRole("status")).toContainText(/Imported \d+ nodes\. Errors: 1\./);
  await expect(editor.button("Pig")).toHaveAttribute("aria-pressed", "true");
  await expect(editor.wire("a to b")).toBeAttached();
  for (const card of await editor.cards.all()) await expect(card).toBeInViewport();
  const { violations } = await new AxeBuilder({ page }).include(".dock").analyze();
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);

  await report(editor)
    .getByRole("button", { name: /Error · line 4, column 1/ })
    .click();
  await expect(editor.inspector.getByRole("textbox", { name: "Text" })).toHaveValue(/<b>c<\/b>/);
  await editor.button("Undo").click();
  expect(await editor.saved()).toEqual({ drover: 1, nodes: {} });
});

test("a script dropped with its DDL joins the open workflow, and changes none of it", async ({ editor, open }) => {
  const own = { sales: read("other", "id"), save: store("sales") };
  await open(own, { name: "Mine" });
  await drop({ "daily.hql": QUERY, "tables.sql": DDL }, editor.card("sales"));
  await expect(report(editor)).toContainText("Read for columns and macros: tables.sql");
  const { name, nodes } = await editor.saved();
  expect({ name, nodes }).toMatchObject({ name: "Mine", nodes: { ...own, sales_2: { table: "sales" } } });
  expect(nodes.sales_2?.columns).toContainEqual({ name: "amount", type: "decimal(9,2)" });
  await editor.button("Undo").click();
  expect((await editor.saved()).nodes).toEqual(own);
  await expect(editor.button("Undo")).toBeDisabled();
});

test("what cannot be imported says why, and changes nothing", async ({ editor, open, page }) => {
  await open({});
  const refused = [
    [{ "a.hql": QUERY, "b.hql": QUERY }, "Give one script at a time"],
    [{ "gbk.sql": Buffer.from([0x2d, 0x2d, 0xb1, 0xb1]) }, "gbk.sql is not UTF-8"],
    [{ "empty.pig": "-- Nothing yet.\n" }, "The script has no statement"],
  ] as const;
  for (const [files, why] of refused) {
    await drop(files, editor.canvas);
    await expect(page.getByRole("alert")).toContainText(why);
  }
  await expect(editor.button("Undo")).toBeDisabled();
});
