import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { ROOT } from "../../browser/support/site.ts";
import { expect, test } from "../../browser/support/test.ts";
import { record } from "./figures.ts";

/** The parts of the editor that come later, and the worker. */
const LATER = /\/(split_|chunk_|worker|preview)[^/]*$/;

for (const locale of ["en", "zh-CN"]) {
  test(`the first edit of a first visit, in ${locale}`, async ({ browser, site }) => {
    const page = await browser.newPage({ locale, serviceWorkers: "block" });
    const loaded = new Set<string>();
    await page.route("**", async (route) => {
      const url = route.request().url();
      if (LATER.test(url)) return;
      loaded.add(url.slice(site.url.length) || "index.html");
      await route.continue();
    });
    await page.goto(site.url, { waitUntil: "commit" });
    await page.locator('[data-kind="where"].face').click();
    await page.locator("textarea.expression").fill("month = 7 AND");
    await expect(page.locator(".problems button")).toHaveCount(1);
    await page.keyboard.type(" month < 31");
    await expect(page.locator(".script")).toContainText("month = 7 AND month < 31");
    const size = (name: string) => brotliCompressSync(readFileSync(join(ROOT, "dist", name))).length;
    record(`loading-${locale}`, [...loaded].map(size));
  });
}
