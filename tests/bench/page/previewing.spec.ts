import { readFileSync } from "node:fs";
import { expect, test } from "../../browser/support/test.ts";
import { fragment } from "../../browser/support/workflows.ts";
import { inFolder, record, workflow } from "./figures.ts";

test("previewing all the flights", async ({ browser, editor, page, site }) => {
  await editor.visit(site.url + fragment(workflow("delays")));
  const choose = async (node: string, file: string) => {
    await editor.card(node).click();
    await editor.inspector.getByRole("group", { name: "Sample" }).locator("input").setInputFiles(inFolder(file));
  };
  await choose("airlines", "airlines.csv");
  await expect(editor.card("airlines").locator(".tally")).toHaveText("16 rows");
  await editor.card("flights").click();
  const waits = await page.evaluateHandle(() => {
    const waits: number[] = [];
    let last = performance.now();
    setInterval(() => {
      waits.push(performance.now() - last);
      last = performance.now();
    });
    return waits;
  });
  await choose("flights", "flights.csv.gz");
  await editor.card("report").locator(".tally").getByText("5 rows").waitFor({ timeout: 60_000 });
  await expect(editor.card("flights").locator(".tally")).toHaveText("336,776 rows");
  await page.getByRole("tab", { name: "Rows" }).click();
  await expect(page.getByRole("tabpanel", { name: "Rows" })).toContainText("336,776", { timeout: 60_000 });
  record("preview-waits", await waits.jsonValue());

  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peak = (id: number) => 1024 * Number(readFileSync(`/proc/${id}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1]);
  record(
    "preview-memory",
    processInfo.filter(({ type }) => type === "renderer").map(({ id }) => peak(id)),
  );
});
