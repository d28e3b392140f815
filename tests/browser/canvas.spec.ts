import { centre } from "./support/editor.ts";
import { expect, test } from "./support/test.ts";
import { read, store } from "./support/workflows.ts";

const sources = { a: read("a", "id", "x"), b: read("b", "id", "y") };

test("a click in the palette adds a wired node, as one undo step", async ({ editor, open, page }) => {
  await open({ a: sources.a });
  await editor.card("a").click();
  await editor.component("where").click();
  await expect(editor.wire("a to where_1")).toBeAttached();
  await expect(page.getByLabel("Node name")).toHaveValue("where_1");
  await page.keyboard.press("Control+z");
  await expect(editor.cards).toHaveCount(1);
  await expect(editor.button("Undo")).toBeDisabled();
  await page.keyboard.press("Control+Shift+z");
  await expect(editor.wire("a to where_1")).toBeAttached();
});

test("a drag moves only the layout, and Escape calls one off", async ({ editor, open, page }) => {
  await open(sources, { layout: { a: [0, 0], b: [0, 100] } });
  const start = await centre(editor.card("a"));
  await editor.pull(start, { x: start.x - 200, y: start.y });
  await page.keyboard.press("Escape");
  await page.mouse.up();
  expect(await centre(editor.card("a"))).toEqual(start);

  await editor.drag(start, { x: start.x + 200, y: start.y + 30 });
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  expect(await editor.saved()).toEqual({ drover: 1, nodes: sources, layout: { a: [220, 30], b: [0, 100] } });
  await editor.button("Undo").click();
  await editor.button("Undo").click();
  expect(await centre(editor.card("a"))).toEqual(start);
});

test("the canvas pans, zooms at the pointer and fits", async ({ editor, open, page }) => {
  await open(sources);
  const start = await centre(editor.card("a"));
  await editor.drag({ x: 200, y: 100 }, { x: 260, y: 140 });
  const panned = await centre(editor.card("a"));
  expect(panned).toEqual({ x: start.x + 60, y: start.y + 40 });

  await page.mouse.move(panned.x, panned.y);
  await page.mouse.wheel(0, 120);
  await expect(editor.canvas).toContainText("79%");
  expect(Math.abs((await centre(editor.card("a"))).x - panned.x)).toBeLessThan(1);

  await page.keyboard.press("f");
  await expect.poll(() => centre(editor.card("a"))).toEqual(start);
  await expect(editor.button("Undo")).toBeDisabled();
});

test("a join's ports keep their sides", async ({ editor, open }) => {
  await open(
    { ...sources, both: { kind: "join", on: "a.id = b.id" }, out: store("both") },
    { layout: { a: [0, 0], b: [0, 90], both: [300, 40], out: [500, 40] } },
  );
  const inputs = async () => (await editor.saved()).nodes.both?.inputs;
  await editor.drag(editor.outlet("a"), editor.inlet("both", 1));
  expect(await inputs()).toEqual(["", "a"]);
  await expect(editor.problems).toHaveCount(1);
  await editor.drag(editor.inlet("both", 0), editor.card("b"));
  expect(await inputs()).toEqual(["b", "a"]);
  await expect(editor.problems).toHaveCount(0);
  await editor.button("Swap left and right").click();
  expect(await inputs()).toEqual(["a", "b"]);
  await editor.drag(editor.inlet("both", 1), { x: 200, y: 100 });
  expect(await inputs()).toEqual(["a"]);
  await editor.inspector.getByLabel("The right input").selectOption("b");
  expect(await inputs()).toEqual(["a", "b"]);
});

test("Delete removes a wire, or a node with its wires", async ({ editor, open, page }) => {
  await open({ ...sources, all: { kind: "unionAll", inputs: ["a", "b"] } });
  const { x, y } = await centre(editor.wire("a to all"));
  await page.mouse.click(x, y);
  await page.keyboard.press("Delete");
  expect((await editor.saved()).nodes.all?.inputs).toEqual(["b"]);
  await editor.card("b").click();
  await page.keyboard.press("Delete");
  expect((await editor.saved()).nodes).toEqual({ a: sources.a, all: { kind: "unionAll" } });
});

test("Shift makes a wire that only waits, and no wire closes a cycle", async ({ editor, open, page }) => {
  await open({ ...sources, first: store("a"), second: store("b") });
  await page.keyboard.down("Shift");
  await editor.drag(editor.outlet("first"), editor.card("second"));
  await page.keyboard.up("Shift");
  await expect(editor.wire("second after first")).toBeAttached();
  await editor.drag(editor.outlet("second"), editor.card("first"));
  await expect(page.getByText("would make a cycle")).toBeVisible();
  expect((await editor.saved()).nodes).toEqual({
    ...sources,
    first: store("a"),
    second: { ...store("b"), after: ["first"] },
  });
});

test("of a thousand nodes, a keystroke redraws one card", async ({ editor, open, page }) => {
  const filters = Array.from({ length: 999 }, (_, index) => [
    `n${index + 1}`,
    { kind: "where", inputs: [`n${index}`], condition: `x <> ${index}` },
  ]);
  await open({ n0: sources.a, ...Object.fromEntries(filters) });
  await editor.find("n500");
  await editor.field("nodes.n500.condition").click();
  const touched = await editor.canvas.evaluateHandle((canvas) => {
    const names = new Set<string | undefined>();
    const note = ({ target }: MutationRecord) =>
      names.add(
        (target instanceof Element ? target : target.parentElement)?.closest<HTMLElement>("[data-node]")?.dataset.node,
      );
    new MutationObserver((changes) => changes.forEach(note)).observe(canvas, {
      subtree: true,
      childList: true,
      attributes: true,
      characterData: true,
    });
    return names;
  });
  await page.keyboard.type("77");
  await expect(editor.script).toContainText("x <> 49977");
  expect(await touched.evaluate((names) => [...names])).toEqual(["n500"]);
});
