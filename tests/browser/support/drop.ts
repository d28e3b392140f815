import { mkdir, writeFile } from "node:fs/promises";
import { type Locator, test } from "@playwright/test";
import { centre } from "./editor.ts";

export type Files = Record<string, string | Buffer>;

/** Drags files in from the disk. */
export async function drop(contents: Files, target: Locator) {
  const [info, page] = [test.info(), target.page()];
  await mkdir(info.outputDir, { recursive: true });
  await Promise.all(Object.entries(contents).map(([name, bytes]) => writeFile(info.outputPath(name), bytes)));
  const data = { items: [], files: Object.keys(contents).map((it) => info.outputPath(it)), dragOperationsMask: 1 };
  const [session, point] = [await page.context().newCDPSession(page), await centre(target)];
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    await session.send("Input.dispatchDragEvent", { type, ...point, data });
  }
}

/** Pastes text with the keyboard, after a click on the canvas's corner. */
export async function paste(text: string, canvas: Locator) {
  await canvas.click({ position: { x: 4, y: 4 } });
  await canvas.page().evaluate((text) => navigator.clipboard.writeText(text), text);
  await canvas.page().keyboard.press("ControlOrMeta+v");
}
