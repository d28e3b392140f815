import type { Page } from "@playwright/test";
import { expect, test } from "../../browser/support/test.ts";
import { fragment } from "../../browser/support/workflows.ts";
import { record, workflow } from "./figures.ts";
import browserTests from "./playwright.config.ts";

// A frame then begins as soon as there is something to draw, so no wait for the display's next turn is counted.
test.use({ launchOptions: { ...browserTests.use?.launchOptions, args: ["--disable-frame-rate-limit"] } });

const TYPED = " AND (price < 120.5 OR upper(tag) = 'SALE')";
const KEYS = [...TYPED, ...Array.from(TYPED, () => "Backspace")];
const PAUSE_MS = 80;

/** Times a key from its press to the end of the next frame's paint. The output must be final by then. */
async function timeKey(page: Page, key: string): Promise<number> {
  const watch = await page.evaluateHandle((pause) => {
    const output = () => document.querySelector(".dock")?.textContent;
    const timed = async () => {
      const press = await new Promise<Event>((resolve) => addEventListener("keydown", resolve, { once: true }));
      await new Promise((resolve) => addEventListener("input", resolve, { once: true }));
      await new Promise(requestAnimationFrame);
      const { port1, port2 } = new MessageChannel();
      await new Promise((resolve) => Object.assign(port1, { onmessage: resolve }) && port2.postMessage(0));
      const [time, painted] = [performance.now() - press.timeStamp, output()];
      await new Promise((resolve) => setTimeout(resolve, pause));
      return { time, isFinal: painted === output() };
    };
    return { result: timed() };
  }, PAUSE_MS);
  await page.keyboard.press(key);
  const { time, isFinal } = await watch.evaluate(({ result }) => result);
  expect(isFinal).toBe(true);
  return time;
}

for (const engine of ["hive", "pig"]) {
  test(`typing for ${engine}`, async ({ editor, page, site }) => {
    await editor.visit(site.url + fragment(workflow(engine)));
    const times: number[] = [];
    for (const node of ["w0", "w125", "w249"]) {
      await editor.find(node);
      await editor.field(`nodes.${node}.condition`).click();
      await page.keyboard.press("End");
      for (const [index, key] of KEYS.entries()) {
        times.push(await timeKey(page, key));
        if (index === 2) await expect(editor.problems).toHaveCount(1);
        if (index === TYPED.length - 1) await expect(page.locator(".script")).toContainText("'SALE'");
      }
    }
    record(`typing-${engine}`, times);
  });
}
