import { expect, test } from "./support/test.ts";
import { fragment } from "./support/workflows.ts";

const LATER = "**/split_later.wasm";
const nodes = {
  sales: { kind: "read", location: "/sales", columns: [{ name: "id", type: "int" }] },
  save: { kind: "store", inputs: ["sales"], location: "/copy" },
};

test.slow();

test("the first edit needs only the first file, and what is asked of the second waits for it", async ({
  editor,
  page,
  site,
}) => {
  let letThrough = () => {};
  const held = new Promise<void>((resolve) => {
    letThrough = resolve;
  });
  await page.route(LATER, (route) => held.then(() => route.continue()));
  await page.goto(site.url + fragment({ drover: 1, nodes }), { waitUntil: "commit" });
  await editor.card("save").click({ timeout: 30_000 });
  await editor.type(editor.field("nodes.save.location"), "/early");
  await expect(editor.script).toContainText("/early");

  await editor.button("Pig").click();
  const pig = page.getByRole("tabpanel", { name: "Pig Latin" });
  await expect(pig).toHaveText("");
  await editor.button("Add a note").click();
  await expect(editor.canvas.locator(".note")).toHaveCount(0);
  letThrough();
  await expect(editor.canvas.locator(".note")).toHaveCount(1, { timeout: 30_000 });
  await expect(pig).toContainText("LOAD '/sales'");
});

test("a second file that does not come is named, and asked for again", async ({ editor, page, site }) => {
  await page.route(LATER, (route) => route.abort());
  await page.goto(site.url + fragment({ drover: 1, nodes }));
  await expect(page.getByText("Part of the editor could not be loaded")).toBeVisible({ timeout: 30_000 });
  await editor.button("Share").click();
  await page.unroute(LATER);
  await expect(editor.dialog).toContainText("Copied", { timeout: 30_000 });
});
