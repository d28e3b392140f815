// A failed run, found again in a real gateway's history and resumed on real Pig.

import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { PROGRAM, Sandbox } from "./support/sandbox.ts";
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

test("a store whose Pig dies after it has written is in doubt, and is skipped on request", async ({ editor }, info) => {
  const [pig, source, target] = [info.outputPath("pig"), info.outputPath("in"), info.outputPath("out")];
  // Only the publishing step removes Hadoop's marker.
  const launcher = `#!/bin/sh\n'${PROGRAM}' pig "$@" && ! grep -q 'skipTrash.*_SUCCESS' *.pig`;
  writeFileSync(pig, launcher, { mode: 0o755 });
  writeFileSync(source, "one\n");
  const nodes = {
    words: { kind: "read", location: source, columns: [{ name: "word", type: "string" }] },
    save: { kind: "store", inputs: ["words"], location: target, mode: "append" },
  };
  const gateway = await Sandbox.start(["--pig", pig, "--pig-exec-type", "local"]);
  try {
    await editor.visit(`${gateway.address}&${fragment({ drover: 1, engine: "pig", nodes }).slice(1)}`);
    await editor.button("Run").click();
    await expect(editor.runPanel).toContainText("Store save was broken off", PIG);
    await expect(editor.runPanel).not.toContainText("No store was published");
    const written = readdirSync(target);
    await editor.button("The rows are there: skip it").click();
    await expect(editor.runPanel).toContainText("The run succeeded. Published: save.", PIG);
    expect([readdirSync(target), written.filter((name) => name.startsWith("part")).length]).toEqual([written, 1]);
  } finally {
    await gateway.stop();
  }
});
