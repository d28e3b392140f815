// The catalog, samples, drift and plans, on a real gateway with real Hive and Pig.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import type { Editor } from "./support/editor.ts";
import { Sandbox } from "./support/sandbox.ts";
import { ROOT } from "./support/site.ts";
import { expect as quickly, test } from "./support/test.ts";
import { fragment, type Workflow } from "./support/workflows.ts";

test.describe.configure({ timeout: 600_000 });
const expect = quickly.configure({ timeout: 40_000 });

let sandbox: Sandbox;
let folder: string;

function hive(text: string) {
  const program = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/drover");
  const input = JSON.stringify({ drover: 1, nodes: { script: { kind: "script", engine: "hive", text } } });
  execFileSync(program, ["run", "-"], {
    input,
    env: { ...process.env, DROVER_GATEWAY: sandbox.address },
    stdio: "pipe",
  });
}

test.beforeAll(async () => {
  test.setTimeout(600_000);
  sandbox = await Sandbox.start();
  folder = mkdtempSync(join(tmpdir(), "drover-"));
  const files = {
    "orders/dt=2024-03-01/a": "1,Tea\n2,Rye\n",
    "orders/dt=2024-03-02/a": "3,<b>Oats</b>\n",
    "towns/a": "1\tOslo\n",
    "new prices/a.csv": "item;price\nTea;1.50\nRye;2.25\n",
    "new prices/b.csv": "item;price\nOats;0.75\n",
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const text = (separator: string, name: string) =>
    `ROW FORMAT DELIMITED FIELDS TERMINATED BY '${separator}' LOCATION '${folder}/${name}'`;
  hive(`CREATE DATABASE shop;
    CREATE EXTERNAL TABLE shop.orders (id int COMMENT 'Counts from <1>', item string) COMMENT 'What was sold'
      PARTITIONED BY (dt date) ${text(",", "orders")};
    MSCK REPAIR TABLE shop.orders;
    CREATE EXTERNAL TABLE shop.towns (id bigint, town string) ${text("\\t", "towns")};`);
});

test.afterAll(async () => {
  await sandbox.stop();
  rmSync(folder, { recursive: true, force: true });
});

const link = (nodes: Workflow["nodes"], rest = {}) =>
  `${sandbox.address}&${fragment({ drover: 1, nodes, ...rest }).slice(1)}`;
const option = (page: Page, name: string) => page.getByRole("option").filter({ hasText: name });
const cells = (page: Page) => page.getByRole("tabpanel", { name: "Rows" }).locator("tbody td");
const saved = async (editor: Editor) => JSON.parse((await editor.download("Save")).text).nodes;

async function audit(page: Page, state: string) {
  await page.screenshot({ path: test.info().outputPath(`${state}.png`) });
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`));
  expect.soft(found, state).toEqual([]);
}

test("a link asks nothing, and a table dragged in gives a Read with a sample and a plan", async ({ editor, page }) => {
  const calls: string[] = [];
  page.on("request", (request) => request.url().includes("/api/") && calls.push(request.url()));
  await editor.visit(link({ old: { kind: "read", table: "shop.towns" } }));
  await editor.card("old").click();
  await page.getByRole("tab", { name: "Plan" }).click();
  await expect(editor.button("Explain old")).toBeVisible();
  expect(calls).toEqual([]);

  await page.getByRole("tab", { name: "Catalog" }).click();
  await option(page, "shop").click();
  await expect(page.getByRole("region", { name: "Details" })).toContainText("Counts from <1>");
  await audit(page, "catalog");
  await editor.drag(option(page, "shop.orders"), { x: 330, y: 130 });
  await expect(editor.card("orders")).toBeVisible();
  expect((await saved(editor)).orders).toEqual({
    kind: "read",
    note: ["What was sold", `file:${folder}/orders`],
    table: "shop.orders",
    format: { kind: "delimited", fieldSeparator: "," },
    columns: [
      { name: "id", type: "int", comment: "Counts from <1>" },
      { name: "item", type: "string" },
    ],
    partitionKeys: [{ name: "dt", type: "date" }],
  });

  await editor.button("Fetch a sample from the cluster").click();
  await expect(cells(page).filter({ hasText: /Tea|Rye|Oats/ })).toHaveText(["Tea", "Rye", "<b>Oats</b>"]);
  await editor.card("orders").click();
  await page.keyboard.press("p");
  await expect(page.getByRole("tabpanel", { name: "Plan" })).toContainText("TableScan");
  await audit(page, "plan");
});

test("the keys alone add a table, a partition's sample and a folder to a Pig workflow", async ({ editor, page }) => {
  await editor.visit(link({}, { engine: "pig" }));
  const search = async (text: string, first: string) => {
    await page.keyboard.press("Escape");
    await page.keyboard.press("t");
    await expect(page.getByRole("combobox", { name: "Search the catalog" })).toBeFocused();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(text);
    await expect(page.getByRole("option", { selected: true }).first()).toContainText(first);
  };
  await search("TOWN", "shop.towns");
  await page.keyboard.press("Enter");
  await expect(editor.field("nodes.towns.location")).toHaveValue(`file:${folder}/towns`);
  await page.keyboard.press("Escape");
  await page.keyboard.press("p");
  await expect(page.getByRole("tabpanel", { name: "Plan" })).toContainText("Map Reduce Plan");

  await search("shop.ord", "shop.orders");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("listbox", { name: "Matches" }).getByRole("option")).toHaveText([
    "dt=2024-03-02",
    "dt=2024-03-01",
  ]);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(cells(page).filter({ hasText: /Tea|Rye|Oats/ })).toHaveText(["Tea", "Rye"]);

  await search(`${folder}/pri`, "new prices");
  await page.keyboard.press("Shift+Enter");
  await expect(cells(page).filter({ hasText: /\./ })).toHaveText(["1.50", "2.25", "0.75"]);
  const { new_prices: prices, orders } = await saved(editor);
  expect([prices.location, prices.format.header, orders.table]).toEqual([`${folder}/new prices`, true, "shop.orders"]);
});

test("drift shows before a run, and one click mends it", async ({ editor, page }) => {
  const columns = [
    { name: "id", type: "int" },
    { name: "gone", type: "string" },
  ];
  const save = { kind: "store", inputs: ["towns"], location: join(folder, "out") };
  await editor.visit(link({ towns: { kind: "read", table: "shop.towns", columns }, save }));
  await editor.button("Run").click();
  await expect(editor.dialog.getByRole("listitem")).toHaveText([
    "The column id is bigint there, and int here.",
    "The table has no column gone.",
    "The table also has the column town, of type string.",
  ]);
  await audit(page, "drift");
  await editor.button("Run anyway").click();
  await expect(editor.runPanel.getByRole("img", { name: "failed" }).first()).toBeVisible();

  await editor.visit(link({ towns: { kind: "read", table: "shop.towns", columns: columns.slice(0, 1) }, save }));
  await editor.button("Run").click();
  await editor.button("Update the workflow").click();
  await editor.button("Run").click();
  await expect(editor.runPanel.getByRole("status")).toContainText("The run succeeded.");
  await expect(editor.runPanel.getByRole("cell", { name: "Oslo" })).toBeVisible();
});
