import { Editor } from "./support/editor.ts";
import { expect, test } from "./support/test.ts";
import { example, exampleFile, fragment, read } from "./support/workflows.ts";

const other = { drover: 1, name: "Other", nodes: { a: read("a", "id") } };

async function drafts(editor: Editor): Promise<string[]> {
  await editor.button("Open").click();
  await expect(editor.dialog).toBeVisible();
  return editor.dialog.getByRole("list", { name: "Drafts" }).locator("strong").allTextContents();
}

test("examples and files open, and a file saves under its own name", async ({ editor, site }) => {
  await editor.visit(site.url);
  await editor.button("Open").click();
  await editor.dialog.getByRole("button", { name: /Monthly sales/ }).click();
  await expect(editor.card("shop_orders")).toBeInViewport();
  await editor.openFile(exampleFile("quiet-customers"), "mine.drover.json");
  expect(await editor.download("Save")).toEqual({ name: "mine.drover.json", text: exampleFile("quiet-customers") });
});

test("a reload keeps the last keystroke", async ({ editor, site, page }) => {
  await editor.visit(site.url);
  await editor.type(editor.field("name"), "Mine");
  await page.reload();
  await expect(editor.field("name")).toHaveValue("Mine");
});

test("a draft of the first release opens", async ({ editor, site, page }) => {
  await page.addInitScript((file) => localStorage.setItem("drover.draft.1.old", file), JSON.stringify(other));
  await editor.visit(site.url);
  expect(await editor.saved()).toEqual(other);
});

test("two tabs both keep their work", async ({ editor, site, context }) => {
  await editor.visit(site.url);
  await editor.type(editor.field("name"), "Start");
  await editor.page.reload();
  const second = new Editor(await context.newPage());
  await second.visit(site.url);
  await expect(second.field("name")).toHaveValue("Start");
  await second.type(second.field("name"), "Second");
  await editor.type(editor.field("name"), "First");
  for (const tab of [editor, second]) await tab.page.reload();
  await expect(editor.field("name")).toHaveValue("First");
  await expect(second.field("name")).toHaveValue("Second");
});

test("a link replaces no work, and contacts nothing", async ({ editor, site, page }) => {
  await editor.visit(`${site.url}#token=secret`);
  expect(page.url()).toBe(site.url);
  await editor.type(editor.field("name"), "Mine");
  await page.goto(site.url + fragment(other));
  await expect(editor.field("name")).toHaveValue("Other");
  expect(await drafts(editor)).toEqual(["Mine"]);
  await editor.dialog.getByRole("button", { name: /^Mine/ }).click();
  expect(await editor.saved()).toEqual({ ...example("worst-delays"), name: "Mine" });
  expect(site.calls).toEqual([]);
});

test("a share link holds the workflow and no token", async ({ editor, site, browser }) => {
  await editor.visit(`${site.url}?from=mail#token=secret`);
  const link = await editor.shareLink();
  expect(link).toMatch(new RegExp(`^${site.url}#w1=[\\w-]+$`));
  const fresh = new Editor(await browser.newPage());
  await fresh.visit(link);
  await expect(fresh.cards).toHaveCount(8);
  expect(await fresh.saved()).toEqual(example("worst-delays"));
  await fresh.page.close();
});

test("with a full store, nothing replaces unsaved work unasked", async ({ editor, site, page }) => {
  await editor.visit(site.url);
  await page.evaluate(() => {
    for (let size = 1 << 22, key = 0; size > 0; key++) {
      try {
        localStorage.setItem(`filler${key}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  const name = "A name too long for the room that the old one leaves";
  await editor.type(editor.field("name"), name);
  await expect(page.getByRole("alert")).toContainText("Autosave is off");
  await page.goto(site.url + fragment(other));
  await editor.button("Keep editing").click();
  await expect(editor.field("name")).toHaveValue(name);
  await editor.button("New").click();
  expect(JSON.parse((await editor.download("Save and open")).text).name).toBe(name);
  await expect(editor.cards).toHaveCount(0);
});

test("after a crash the page starts empty, and the draft can be rescued", async ({ editor, site, page }) => {
  await editor.visit(site.url + fragment(other));
  await page.evaluate(() => dispatchEvent(new ErrorEvent("error", { error: new RangeError("stack") })));
  await expect(page.getByRole("alert")).toContainText("Reload the page");
  await page.reload();
  expect(await drafts(editor)).toEqual(["Other"]);
  expect(JSON.parse((await editor.download("Download the draft Other")).text)).toEqual(other);
  page.on("dialog", (question) => question.accept());
  await editor.button("Delete the draft Other").click();
  await expect(editor.dialog).not.toContainText("Other");
});

test("bad files and links get a message, and the open workflow stays", async ({ editor, site, page }) => {
  await editor.visit(site.url);
  const files: [string | Buffer, RegExp][] = [
    ['{"drover": 1, "nodes": {', /line 1/],
    ['{"drover": 2}', /newer/],
    ["[".repeat(10_000), /JSON/],
    [Buffer.from([0xff, 0xfe, 0x7b]), /not UTF-8/],
  ];
  for (const [contents, message] of files) {
    await editor.openFile(contents);
    await expect(page.getByRole("alert")).toContainText(message);
    await editor.button("Dismiss").click();
  }
  await page.goto(site.url + fragment(other).slice(0, -12));
  await expect(page.getByRole("alert")).toContainText("Could not open the link");
  expect(await editor.saved()).toEqual(example("worst-delays"));
});

test("an expression of 10,000 brackets is one problem", async ({ editor, site }) => {
  await editor.visit(site.url);
  await editor.card("summer").click();
  await editor.field("nodes.summer.condition").fill(`${"(".repeat(10_000)}true${")".repeat(10_000)}`);
  await expect(editor.problems).toHaveCount(1);
  // Just inside the limit, the compiler's recursion must fit the page's stack.
  await editor.field("nodes.summer.condition").fill(`${"abs(".repeat(190)}day${")".repeat(190)} > 0`);
  await expect(editor.script).toContainText("abs(abs(abs(");
});
