import { centre } from "./support/editor.ts";
import { expect, test } from "./support/test.ts";
import { type Node, read } from "./support/workflows.ts";

const COUNT = 200;

test("of many nodes only the near ones are elements, and keys, search and a pan reach the rest", async ({
  editor,
  open,
  page,
}) => {
  test.slow();
  const nodes: Record<string, Node> = { n0: read("sales", "id") };
  const layout: Record<string, [number, number]> = { n0: [0, 0] };
  for (let n = 1; n < COUNT; n++) {
    nodes[`n${n}`] = { kind: "where", inputs: [`n${n - 1}`], condition: n === 150 ? "missing > 1" : `id > ${n}` };
    layout[`n${n}`] = [(n % 20) * 200, Math.floor(n / 20) * 600];
  }
  await open(nodes, { layout });
  await expect(editor.canvas.locator(".block")).toHaveCount(COUNT);
  await expect(editor.card("n150").locator(".block.error")).toBeVisible();

  await editor.find("n25");
  await expect(editor.card("n25")).toContainText("id > 25");
  await expect(editor.card("n45")).toHaveCount(0);
  await page.keyboard.press("ControlOrMeta+ArrowDown");
  await expect(editor.card("n45")).toBeFocused();

  await expect(editor.card("n50")).toHaveCount(0);
  for (let pan = 0; pan < 2; pan++) {
    const { x, y } = await centre(editor.canvas);
    await editor.drag({ x: x + 250, y: y - 100 }, { x: x - 250, y: y - 100 });
  }
  await expect(editor.card("n50")).toContainText("id > 50");
});
