import { expect, test } from "./support/test.ts";
import { read, store } from "./support/workflows.ts";

test.use({ serviceWorkers: "allow" });

test("after one visit the editor can be installed, and opens and compiles with no server", async ({
  editor,
  open,
  page,
  site,
}) => {
  test.slow();
  await open({ sales: read("sales", "id"), save: store("sales") });
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
  const browser = await page.context().newCDPSession(page);
  const { installabilityErrors } = await browser.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter((error) => error.errorId !== "in-incognito")).toEqual([]);

  site.stop();
  await page.reload();
  await editor.card("save").click();
  await editor.type(editor.field("nodes.save.table"), "written_offline");
  await expect(editor.script).toContainText("INSERT INTO TABLE written_offline");
});
