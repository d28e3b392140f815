import { expect, test } from "./support/test.ts";
import { fragment, type Workflow } from "./support/workflows.ts";

const SHOP: Workflow = {
  drover: 1,
  parameters: { least: { type: "int", default: "1" } },
  nodes: {
    sales: {
      kind: "read",
      location: "/in/sales",
      columns: [
        { name: "item", type: "string" },
        { name: "sold_on", type: "date" },
        { name: "price", type: "double" },
        { name: "数量", type: "int" },
      ],
    },
    dear: { kind: "where", inputs: ["sales"], condition: `price > \${least}` },
    totals: {
      kind: "groupBy",
      inputs: ["dear"],
      keys: ["item"],
      columns: [{ expr: "item" }, { expr: "sum(price)", name: "total" }],
    },
    save: { kind: "store", inputs: ["totals"], location: "/out/totals" },
  },
};

test.beforeEach(({ editor, site }) => editor.visit(site.url + fragment(SHOP)));

test("an expression is completed by type, from the keyboard and with the pointer", async ({ editor, page }) => {
  await editor.card("dear").click();
  const [condition, options] = [editor.field("nodes.dear.condition"), page.getByRole("listbox").getByRole("option")];
  await editor.type(condition, "ye");
  await expect(options.first()).toHaveText("year(…) int");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("note", { name: "Signature" })).toContainText("year(");
  await page.keyboard.press("Control+Space");
  await expect(options.first()).toHaveText("sold_on date");
  await page.keyboard.press("Tab");
  await page.keyboard.type(") > 2020 an");
  await options.getByText("AND").click();
  await page.keyboard.type(" pr");
  await page.keyboard.press("Escape");
  await expect(options).toHaveCount(0);
  await expect(condition).toBeFocused();
  await expect(condition).toHaveValue("year(sold_on) > 2020 AND pr");
  await expect(editor.inspector.locator("mark.error")).toHaveText("pr");
  await expect(editor.inspector.locator(".backdrop .keyword")).toHaveText("AND");
});

test("an input method keeps its keys while it composes", async ({ editor, page }) => {
  await editor.card("dear").click();
  const condition = editor.field("nodes.dear.condition");
  await editor.type(condition, "0 < ");
  const browser = await page.context().newCDPSession(page);
  for (const text of ["s", "sh", "shu"]) {
    await browser.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await expect(condition).toHaveValue(`0 < ${text}`);
    await expect(page.getByRole("listbox")).toBeHidden();
  }
  await browser.send("Input.insertText", { text: "数" });
  await expect(page.getByRole("listbox").getByRole("option")).toHaveText("`数量` int");
  await page.keyboard.press("Enter");
  await expect(editor.script).toContainText("0 < `数量`");
});

test("renaming a column or a parameter reaches all that names it, as one step", async ({ editor, page }) => {
  await editor.card("sales").click();
  await editor.type(editor.field("nodes.sales.columns[2].name"), "item cost");
  await editor.scrollTo(editor.script.getByText("sum(`item cost`)"));
  await expect(editor.problems).toHaveCount(0);
  await editor.button("Undo").click();
  expect((await editor.saved()).nodes).toEqual(SHOP.nodes);

  await editor.card("sales").focus();
  await page.keyboard.press("Escape");
  await editor.type(page.getByLabel("Name of least"), "floor");
  await page.keyboard.press("Enter");
  expect((await editor.saved()).nodes.dear?.condition).toBe(`price > \${floor}`);
  await editor.button("Undo").click();
  expect(await editor.saved()).toEqual(SHOP);
});

test("a column shows where it comes from and goes, and a line of the script its node", async ({ editor, page }) => {
  const keyword = editor.script.getByText("GROUP", { exact: true });
  await editor.scrollTo(keyword);
  await keyword.click();
  await expect(page.getByLabel("Node name")).toHaveValue("totals");
  await page.getByRole("region", { name: "Output columns" }).getByRole("button", { name: "total" }).click();
  const side = (name: string) => page.getByRole("region", { name }).getByRole("button");
  await expect(side("Comes from")).toHaveText(["sales price", "dear price"]);
  await expect(side("Goes to")).toHaveText(["save total"]);
  await expect(editor.card("sales")).toHaveAttribute("data-traced", "price");

  await side("Comes from").first().click();
  await editor.button("Close the lineage").click();
  await page.getByRole("region", { name: "Output columns" }).getByRole("button", { name: "price" }).press("Enter");
  await expect(side("Goes to")).toHaveText(["dear price, decides rows", "totals total", "save total"]);
});
