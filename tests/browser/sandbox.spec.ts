// The whole way, from the page through a real gateway to real Hive and Pig.

import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { draw } from "./support/draw.ts";
import { Editor } from "./support/editor.ts";
import { Sandbox } from "./support/sandbox.ts";
import { ROOT } from "./support/site.ts";
import { expect, test } from "./support/test.ts";
import { example, exampleFile, fragment } from "./support/workflows.ts";

// The first job waits for Hive to start, and on a new machine to be fetched.
const HIVE = { timeout: 600_000 };
test.describe.configure({ timeout: HIVE.timeout });

let sandbox: Sandbox;
test.beforeAll(async () => {
  test.setTimeout(HIVE.timeout);
  sandbox = await Sandbox.start();
});
test.afterAll(() => sandbox.stop());

async function outcome(editor: Editor) {
  const standing = editor.runPanel.getByRole("status");
  await expect(standing.getByRole("img", { name: /succeeded|failed|cancelled/ })).toBeVisible(HIVE);
  return standing.innerText();
}

function csv(file: string): string[][] {
  const lines = readFileSync(join(ROOT, "examples/data", file), "utf8")
    .trim()
    .split("\n");
  return lines.slice(1).map((line) => line.split(","));
}

/** What the first example should give, worked out from its data. */
function worstDelays(): string[][] {
  const summer = csv("flights/flights.csv").filter(([month]) => Number(month) >= 6 && Number(month) <= 8);
  const totals = csv("airlines/airlines.csv").map(([carrier, name]) => {
    const flights = summer.filter((flight) => flight[2] === carrier);
    const delays = flights.map((flight) => Number(flight[6])).filter(Number.isFinite);
    const mean = delays.reduce((sum, delay) => sum + delay) / delays.length;
    return { mean, row: [name, flights.length, delays.filter((delay) => delay > 15).length, mean.toFixed(1)] };
  });
  totals.sort((a, b) => b.mean - a.mean);
  return totals.slice(0, 5).map(({ row }) => row.map(String));
}

test("a workflow drawn by hand runs from its link in a fresh profile", async ({ editor, browser }) => {
  const workflow = example("worst-delays");
  await editor.visit(sandbox.address);
  await draw(editor, workflow);
  expect({ ...(await editor.saved()), layout: workflow.layout }).toEqual(workflow);

  const fresh = new Editor(await browser.newPage());
  await fresh.visit(await editor.shareLink());
  await fresh.button("Run").click();
  await fresh.dialog.getByLabel("Address or token").fill(sandbox.address);
  await fresh.button("Connect").click();
  expect(await outcome(fresh)).toBe("The run succeeded. Published: report.");
  expect(await fresh.rows("report")).toEqual(worstDelays());
  await fresh.page.close();
});

test("the other examples run", async ({ editor }) => {
  await editor.visit(sandbox.address);
  await editor.openFile(exampleFile("monthly-sales"));
  await editor.button("Run").click();
  expect(await outcome(editor)).toContain("succeeded");
  const orders = (await editor.rows("sales")).reduce((sum, row) => sum + Number(row[1]), 0);
  expect(orders).toBe(140);

  await editor.openFile(exampleFile("quiet-customers"));
  await editor.button("Run").click();
  await expect(editor.button("Cancel run")).toBeVisible();
  expect(await outcome(editor)).toContain("succeeded");
  const active = csv("web_orders/orders.csv").filter(([, , day = ""]) => day >= "2024-05-01");
  const quiet = csv("customers/customers.csv").filter(([id]) => !active.some((order) => order[1] === id));
  expect(await editor.rows("call_list")).toEqual(quiet);
});

test("the example with bags gives the same rows on Hive and on Pig", async ({ editor }) => {
  const orders = csv("web_orders/orders.csv").sort((a, b) => Number(b[3]) - Number(a[3]));
  const expected = [...new Set(orders.map(([, customer]) => customer))].flatMap((customer) => {
    const own = orders.filter((order) => order[1] === customer);
    const spent = own.reduce((sum, order) => sum + Number(order[3]), 0).toFixed(2);
    return own.slice(0, 2).map(([id, , , amount]) => [customer, spent, id, amount]);
  });
  await editor.visit(sandbox.address);
  await editor.openFile(exampleFile("largest-orders"));
  for (const engine of ["Hive", "Pig"]) {
    await editor.button(engine).click();
    await editor.button("Run").click();
    await expect(editor.button("Cancel run")).toBeVisible();
    expect(await outcome(editor)).toBe("The run succeeded. Published: report.");
    expect((await editor.rows("report")).sort()).toEqual(expected.sort());
  }
});

test("a run asks for its date and its files, and sends a file only when it is new", async ({ editor, page }, info) => {
  const [file, sent] = [info.outputPath("colours.txt"), [] as string[]];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.url().replace(/.*api./, "")));
  const columns = [{ name: "day", type: "string" }];
  const nodes = {
    own: { kind: "set", resources: ["lists/colours.txt"] },
    make: {
      kind: "script",
      engine: "hive",
      text: ["DROP TABLE IF EXISTS days;", "CREATE TABLE days AS SELECT '${run_date}' AS day;"],
    },
    days: { kind: "read", table: "days", columns, after: ["make"] },
    out: { kind: "store", inputs: ["days"], table: "days_copy", mode: "overwrite" },
  };
  const choose = async (content: string) => {
    writeFileSync(file, content);
    const chooser = page.waitForEvent("filechooser");
    await editor.button("Choose lists/colours.txt").click();
    await (await chooser).setFiles(file);
    await expect(editor.dialog).toContainText(`colours.txt · ${content.length} bytes`);
  };
  const start = async () => {
    await editor.button("Run").click();
    await editor.type(editor.dialog.getByLabel("run_date"), "2024-03-01");
    await page.keyboard.press("Enter");
    await expect(editor.dialog).toContainText("Files for this run");
  };
  await editor.visit(sandbox.address);
  await editor.visit(sandbox.address.replace(/#.*/, fragment({ drover: 1, nodes })));

  await start();
  await expect(editor.button("Run", editor.dialog)).toBeDisabled();
  await choose("red");
  expect(sent).toEqual([]);
  await editor.button("Run", editor.dialog).click();
  expect(await outcome(editor)).toContain("succeeded");
  expect(await editor.rows("out")).toEqual([["2024-03-01"]]);

  await start();
  await editor.button("Run", editor.dialog).click();
  await editor.button("Cancel run").waitFor();
  expect(await outcome(editor)).toContain("succeeded");
  expect(sent).toEqual(["files", "jobs?once", "jobs?once"]);

  writeFileSync(file, "changed");
  await start();
  await editor.button("Run", editor.dialog).click();
  await expect(editor.runPanel).toContainText("lists/colours.txt has changed or gone");
});

test("an engine error marks the node that it came from", async ({ editor }) => {
  await editor.visit(sandbox.address);
  await editor.card("flights").click();
  await editor.type(editor.field("nodes.flights.format.null"), "unknown");
  await editor.button("Run").click();
  expect(await outcome(editor)).toMatch(/^flights: .*NA.*No store was published/s);
  await expect(editor.card("flights").getByRole("img", { name: "failed" })).toBeVisible();
  await expect(editor.inspector).toContainText("The last run failed here");
});

test("a run can be cancelled", async ({ editor }) => {
  await editor.visit(sandbox.address);
  await editor.card("summer").click();
  const slow = "reflect('java.lang.Thread', 'sleep', cast(day + 1000 AS bigint)) IS NULL";
  await editor.field("nodes.summer.condition").fill(slow);
  await editor.button("Run").click();
  await expect(editor.card("report").getByRole("img", { name: "running" })).toBeVisible({ timeout: 60_000 });
  await editor.button("Cancel run").click();
  expect(await outcome(editor)).toContain("The run was cancelled.");
  await expect(editor.runPanel).toContainText("Store report was broken off");
});

/** What the page says of the selected node's program, once a build has ended. */
async function built(editor: Editor) {
  const standing = editor.page.getByRole("status", { name: "Build" });
  await expect(standing.getByRole("img", { name: /succeeded|failed/ })).toBeVisible(HIVE);
  return standing.innerText();
}

test("the mixed example runs on three engines, and shows its counters", async ({ editor }) => {
  const flights = csv("flights/flights.csv").filter((flight) => flight[6] !== "NA");
  const expected = csv("airlines/airlines.csv").map(([carrier, name]) => {
    const isLate = new Map<number, boolean>();
    for (const [month, day, , , , , delay] of flights.filter((flight) => flight[2] === carrier)) {
      const key = Number(month) * 100 + Number(day);
      isLate.set(key, isLate.get(key) || Number(delay) > 15);
    }
    const days = [...isLate].sort(([a], [b]) => a - b).map(([, late]) => (late ? "x" : " "));
    const streaks = days.join("").split(" ");
    return [name, String(Math.max(...streaks.map((streak) => streak.length)))];
  });
  await editor.visit(sandbox.address);
  await editor.openFile(exampleFile("late-streaks"));
  await editor.button("Run").click();
  expect(await outcome(editor)).toBe("The run succeeded. Published: report.");
  expect((await editor.rows("report")).sort()).toEqual(expected.sort());
  const job = editor.runPanel.getByRole("region", { name: "MapReduce job" });
  await expect(job).toContainText("2 reduces (2 requested)");
  await expect(job.getByText("Flying days")).toBeVisible();
  await expect(job.getByText("Spilled Records")).toBeHidden();
});

test("each template runs as it is", async ({ editor, page }) => {
  const { airlines } = example("late-streaks").nodes;
  const carriers = {
    kind: "select",
    inputs: ["airlines"],
    engine: "pig",
    columns: [{ expr: "name" }, { expr: "carrier" }],
  };
  const names = csv("airlines/airlines.csv");
  const expected: Record<string, (string | undefined)[]> = {
    "Map only": [names[0]?.[1], names[0]?.[0]],
    "Word count, with a combiner": ["air", String(names.filter(([, name = ""]) => /\bair\b/i.test(name)).length)],
    "Count by key, in the old mapred API": [names[0]?.[1], "1"],
    "Join of two inputs": [names[0]?.[1], names[0]?.[0], names[0]?.[0]],
  };
  const nodes: Record<string, unknown> = { airlines, carriers };
  for (const [index, title] of Object.keys(expected).entries()) {
    const inputs = title.startsWith("Join") ? ["carriers", "airlines"] : ["carriers"];
    nodes[`own_${index}`] = { kind: "mapReduceJava", inputs };
    nodes[`out_${index}`] = { kind: "store", inputs: [`own_${index}`], table: `own_${index}`, mode: "overwrite" };
  }
  await editor.visit(sandbox.address);
  await editor.openFile(JSON.stringify({ drover: 1, parameters: { examples: { type: "string" } }, nodes }));
  for (const [index, title] of Object.keys(expected).entries()) {
    await editor.card(`own_${index}`).dblclick();
    await page.getByLabel("Template").selectOption(title);
    await editor.button("Back to the canvas").click();
  }
  await editor.button("Run").click();
  expect(await outcome(editor)).toContain("succeeded");
  for (const [index, row] of Object.values(expected).entries()) {
    expect(await editor.rows(`out_${index}`)).toContainEqual(row);
  }
});

test("the errors of a build or a run are marked at their lines until the code changes", async ({ editor, page }) => {
  await editor.visit(sandbox.address);
  await editor.openFile(exampleFile("late-streaks").replace("new IntWritable(longest)", "new IntWritable(longets)"));
  await editor.button("Run").click();
  await outcome(editor);
  await editor.runPanel.getByRole("button", { name: /^StreakReducer.java:23 cannot find symbol/ }).click();
  await expect(page.getByRole("textbox", { name: "StreakReducer.java" })).toBeFocused();
  const marked = page.locator(".source .line.error");
  await expect(marked).toHaveAttribute("data-number", "23");
  await expect(marked.locator("mark")).toHaveText("longets");

  await page.keyboard.type("longest + ");
  await expect(marked).toHaveCount(0);
  await page.keyboard.press("Control+b");
  expect(await built(editor)).toBe("1 error");
  await expect(marked.locator("mark")).toHaveText("longets");
  for (const _ of "longets") await page.keyboard.press("Delete");
  await page.keyboard.type("0");
  await editor.button("Build").click();
  expect(await built(editor)).toBe("It compiles.");
});

test("a jar is uploaded, and one of its main classes is picked and run", async ({ editor, page }, info) => {
  const folder = info.outputPath();
  const main = "public static void main(String[] args) { System.exit(CODE); }";
  for (const [name, code] of Object.entries({ Good: "0", Bad: "3" })) {
    writeFileSync(join(folder, `${name}.java`), `public class ${name} { ${main.replace("CODE", code)} }`);
  }
  execSync("javac Good.java Bad.java && jar cf tools.jar Good.class Bad.class", { cwd: folder });
  await editor.visit(sandbox.address);
  await editor.button("New").click();
  await editor.component("mapReduceJar").click();
  const chooser = page.waitForEvent("filechooser");
  await editor.button("Upload Jar").click();
  await (await chooser).setFiles(join(folder, "tools.jar"));
  await built(editor);
  const classes = page.getByRole("group", { name: "Classes in the jar" }).getByRole("button");
  await expect(classes).toHaveText(["Bad", "Good"]);
  await classes.last().click();
  await expect(classes.last()).toHaveAttribute("aria-pressed", "true");
  expect(Object.values((await editor.saved()).nodes)).toEqual([
    { kind: "mapReduceJar", jar: "tools.jar", mainClass: "Good" },
  ]);
  await editor.button("Run").click();
  await editor.button("Run", editor.dialog).click();
  expect(await outcome(editor)).toContain("The run succeeded.");
});

test("a run up to a node shows its rows, and leaves out the stores and mistakes after it", async ({ editor, page }) => {
  const workflow = example("worst-delays");
  workflow.nodes.broken = { kind: "where", inputs: ["five"] };
  await editor.visit(sandbox.address);
  await editor.openFile(JSON.stringify(workflow));
  await editor.card("five").click();
  await page.keyboard.press("Shift+Enter");
  expect(await outcome(editor)).toBe("The run succeeded.");
  expect(await editor.rows("five")).toEqual(worstDelays());

  await editor.button("Pig").click();
  await editor.card("airlines").click();
  await editor.button("Run up to here").click();
  await expect(editor.button("Cancel run")).toBeVisible();
  expect(await outcome(editor)).toBe("The run succeeded.");
  expect((await editor.rows("airlines")).sort()).toEqual(csv("airlines/airlines.csv"));
});
