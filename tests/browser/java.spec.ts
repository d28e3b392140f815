// The code editor and mixed workflows, with no gateway. `sandbox.spec.ts` builds and runs them.

import type { Editor } from "./support/editor.ts";
import { expect, test } from "./support/test.ts";
import { example, fragment, read, store } from "./support/workflows.ts";

function program(sources: object) {
  const columns = [{ name: "id", type: "int" }];
  return { a: read("a", "id"), own: { kind: "mapReduceJava", inputs: ["a"], sources, mapper: "M", columns } };
}

function source(editor: Editor, file: string) {
  return editor.page.getByRole("textbox", { name: file });
}

test("a new node starts from a template that fits its input", async ({ editor, open, page }) => {
  await open({ a: read("a", "id", "price") });
  await editor.card("a").click();
  await editor.component("mapReduceJava").click();
  await expect(editor.problems.filter({ has: page.locator(".error") })).toHaveCount(0);
  await expect(editor.field("nodes.map_reduce_java_1.columns[1].name")).toHaveValue("price");
  await editor.button("Edit the code").click();
  await expect(source(editor, "RowMapper.java")).toHaveValue(/int PRICE = 1;/);
  await page.getByLabel("Template").selectOption("Word count, with a combiner");
  await expect(source(editor, "WordMapper.java")).toBeFocused();
  await expect(editor.field("nodes.map_reduce_java_1.combiner")).toHaveValue("SumReducer");
  await page.keyboard.press("Control+z");
  await expect(source(editor, "RowMapper.java")).toBeVisible();
  await page.keyboard.press("Control+z");
  await expect(editor.cards).toHaveCount(1);
  await expect(editor.canvas).toBeVisible();
});

test("keys indent, comment and undo, and do not trap the focus", async ({ editor, open, page }) => {
  await open(program({ "M.java": "" }));
  await editor.card("own").click();
  await page.keyboard.press("Enter");
  const text = source(editor, "M.java");
  await expect(text).toBeFocused();
  await page.keyboard.type("class M {\nvoid a() {\nb();\n}\n}");
  await expect(text).toHaveValue("class M {\n  void a() {\n    b();\n  }\n}");
  await expect(page.locator(".source .keyword")).toHaveText(["class", "void"]);
  for (const key of ["ArrowUp", "ArrowUp", "Shift+Tab", "Control+/"]) await page.keyboard.press(key);
  await expect(text).toHaveValue("class M {\n  void a() {\n  // b();\n  }\n}");
  await page.keyboard.press("Control+z");
  await page.keyboard.type("x.");
  await expect(text).toHaveValue("class M {\n  void a() {\n  x.b();\n  }\n}");

  await page.keyboard.press("Escape");
  await page.keyboard.press("Shift+Tab");
  await expect(editor.button("Build")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(editor.card("own")).toBeFocused();
  expect((await editor.saved()).nodes.own?.sources).toEqual({
    "M.java": ["class M {", "  void a() {", "  x.b();", "  }", "}"],
  });
});

test("an input method composes Chinese in the code", async ({ editor, open, page }) => {
  await open(program({ "M.java": "// " }));
  await editor.card("own").dblclick();
  await expect(source(editor, "M.java")).toBeFocused();
  await page.keyboard.press("End");
  const input = await page.context().newCDPSession(page);
  for (const text of ["h", "hang", "hang ban"]) {
    await input.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    await expect(page.locator(".source .comment")).toHaveText(`// ${text}`);
  }
  await input.send("Input.insertText", { text: "航班" });
  await page.keyboard.type("\nx");
  await expect(source(editor, "M.java")).toHaveValue("// 航班\nx");
});

test("files are added, renamed and removed, and undo shows the file that it changes", async ({
  editor,
  open,
  page,
}) => {
  await open(program({ "M.java": ["class M {\r", "}"] }));
  await editor.card("own").dblclick();
  await expect(editor.button("Undo")).toBeDisabled();
  await editor.button("Add a file").click();
  await page.keyboard.type("Tax\n");
  await expect(source(editor, "Tax.java")).toBeFocused();
  await editor.button("Rename the file").click();
  await page.keyboard.type("M\n");
  await expect(page.getByText("There already is a M.java")).toBeVisible();
  await editor.type(page.getByLabel("File name"), "Rate.java\n");
  const tabs = page.getByRole("tablist", { name: "Files" }).getByRole("tab");
  await expect(tabs).toHaveText(["M.java", "Rate.java"]);
  await editor.button("Remove the file").click();
  await expect(tabs).toHaveText(["M.java"]);
  await page.keyboard.press("Control+z");
  await expect(source(editor, "Rate.java")).toHaveValue("public class Tax {\n}\n");
});

test("a long file is drawn only near the view, and the view follows the caret", async ({ editor, open, page }) => {
  const lines = Array.from({ length: 3000 }, (_, index) => `line ${index + 1} ${"航\t".repeat(index % 60)}`);
  await open(program({ "M.java": ["/*", ...lines, "*/ int"] }));
  await editor.card("own").dblclick();
  await expect(source(editor, "M.java")).toBeFocused();
  for (const key of ["Control+End", "ArrowUp", "End", "!"]) await page.keyboard.press(key);
  await expect(page.locator(".source .comment", { hasText: /^line 3000 .*!$/ })).toBeInViewport();
  expect(await page.locator(".source .line").count()).toBeLessThan(200);
  expect(await source(editor, "M.java").evaluate((text) => [text.scrollLeft, text.scrollTop])).toEqual([0, 0]);
});

test("a node's own engine shows on the cards and in the script", async ({ editor, open, page }) => {
  await open({ a: read("a", "id"), some: { kind: "where", inputs: ["a"], condition: "id > 0" }, out: store("some") });
  await editor.card("some").click();
  await expect(page.locator("[data-engine]")).toHaveCount(0);
  await editor.field("nodes.some.engine").selectOption("pig");
  await expect(editor.card("some")).toHaveAttribute("data-engine", "Pig");
  await expect(editor.card("a")).toHaveAttribute("data-engine", "Hive");
  const heading = page.getByRole("tabpanel", { name: "Steps" }).locator('[data-part="Pig"]');
  await editor.scrollTo(heading);
  await expect(heading).toContainText("Pig");
  await expect(page.getByText("only a gateway runs these steps")).toBeVisible();
  expect((await editor.download("Download the script")).name).toBe("workflow.txt");
});

test("a link with programs builds, uploads and calls nothing", async ({ editor, site, page }) => {
  const workflow = example("late-streaks");
  workflow.nodes.tool = { kind: "mapReduceJar", jar: "hdfs:///lib/tool.jar", jars: ["own.jar"] };
  await editor.visit(`${site.url}#token=secret`);
  await editor.visit(site.url + fragment(workflow));
  await editor.card("tool").click();
  await editor.card("streaks").dblclick();
  await expect(source(editor, "DayMapper.java")).toBeFocused();
  expect(site.calls).toEqual([]);
  await page.keyboard.press("Control+b");
  await expect(editor.dialog).toContainText("needs a gateway");
});
