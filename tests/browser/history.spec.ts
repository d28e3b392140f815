// A failed run, found again in a real gateway's history and resumed on real Pig.

import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { Sandbox } from "./support/sandbox.ts";
import { expect, test } from "./support/test.ts";
import { fragment } from "./support/workflows.ts";

const PIG = { timeout: 600_000 };
test.describe.configure({ timeout: PIG.timeout });

let sandbox: Sandbox;
test.beforeAll(async () => {
  sandbox = await Sandbox.start(["--sandbox", "--lazy"]);
});
test.afterAll(() => sandbox.stop());

test("a failed run is resumed from the history, and its rows are paged and downloaded", async ({
  editor,
  page,
}, info) => {
  const [columns, path] = [[{ name: "word", type: "string" }], (name: string) => info.outputPath(name)];
  const nodes = {
    early: { kind: "read", location: path("a"), columns },
    first: { kind: "store", inputs: ["early"], location: path("first"), mode: "append" },
    late: { kind: "read", location: path("b"), columns, after: ["first"] },
    second: { kind: "store", inputs: ["late"], location: path("second"), mode: "append" },
  };
  mkdirSync(info.outputDir, { recursive: true });
  writeFileSync(path("a"), "one\n");
  await editor.visit(`${sandbox.address}&${fragment({ drover: 1, name: "Twice", engine: "pig", nodes }).slice(1)}`);
  await page.getByRole("tab", { name: "Run" }).click();
  await page.getByLabel("Keep all rows").check();
  await editor.button("Run").click();
  await expect(editor.runPanel).toContainText("Published: first.", PIG);
  await expect(editor.button("Resume")).toBeVisible();
  const published = readdirSync(path("first"));

  await page.reload();
  await page.getByRole("tab", { name: "Run" }).click();
  await editor.button("History").click();
  await expect(editor.dialog.getByRole("img", { name: "failed" })).toBeVisible();
  await editor.dialog.getByRole("button", { name: /Twice/ }).click();
  writeFileSync(path("b"), Array.from({ length: 250 }, (_, n) => `=${n}\n`).join(""));
  await editor.button("Resume").click();
  await expect(editor.runPanel).toContainText("The run succeeded. Published: first, second.", PIG);
  await expect(editor.runPanel.getByRole("img", { name: "kept" }).first()).toBeAttached();
  expect(readdirSync(path("first"))).toEqual(published);

  for (const range of ["101 to 200", "201 to 250"]) {
    await editor.button("Next").click();
    await expect(editor.runPanel).toContainText(`${range} of 250`);
  }
  await expect(editor.button("Next")).toBeDisabled();
  const { name, text } = await editor.download("Download CSV");
  expect([name, text.match(/^'=\d+\r$/gm)?.length]).toEqual(["second.csv", 250]);
});
