// Drawing quickly: typing to add, dropping on wires, several nodes at once, and finding one's way.

import { centre, Editor } from "./support/editor.ts";
import { expect, test } from "./support/test.ts";
import { read, store, type Workflow } from "./support/workflows.ts";

const joined = {
  a: read("a", "id", "x"),
  b: read("b", "id", "y"),
  both: { kind: "join", inputs: ["a", "b"], on: "a.id = b.id" },
  out: store("both"),
};
const layout: Workflow["layout"] = { a: [0, 0], b: [0, 100], both: [300, 50], out: [500, 50] };

function selected(editor: Editor): Promise<(string | undefined)[]> {
  return editor.page.locator(".card.selected").evaluateAll((cards) => cards.map((card) => card.dataset.node));
}

test("a workflow is added and wired from the keyboard alone", async ({ editor, open, page }) => {
  const add = async (typed: string, name: string) => {
    await page.keyboard.press("a");
    await expect(editor.dialog.getByRole("combobox")).toBeFocused();
    await page.keyboard.type(`${typed}\n`);
    await expect(editor.card(name)).toBeFocused();
  };
  await open({});
  await add("read", "read_1");
  await add("read", "read_2");
  await page.keyboard.press("Shift+ArrowUp");
  await add("joi", "join_1");
  await add("store", "store_1");
  await page.keyboard.press("Control+ArrowLeft");
  await page.keyboard.press("w");
  await page.keyboard.press("w");
  await expect(editor.inspector).toContainText("read_2 to join_1");
  await add("wh", "where_1");
  expect((await editor.saved()).nodes).toEqual({
    read_1: { kind: "read" },
    read_2: { kind: "read" },
    where_1: { kind: "where", inputs: ["read_2"] },
    join_1: { kind: "join", inputs: ["read_1", "where_1"] },
    store_1: { kind: "store", inputs: ["join_1"] },
  });
  await page.keyboard.press("?");
  await expect(editor.dialog).toContainText("Add and wire");
});

test("a wire dropped on the background asks what should take its rows", async ({ editor, open, page }) => {
  await open({ a: joined.a });
  await editor.drag(editor.outlet("a"), { x: 700, y: 120 });
  await expect(editor.dialog.getByRole("option", { name: /^Read/ })).toHaveCount(0);
  await page.keyboard.type("no such thing\n");
  await expect(editor.dialog).toContainText("Nothing matches");
  await editor.dialog.getByRole("combobox").fill("group");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(editor.wire("a to group_by_1")).toBeAttached();
  await page.mouse.dblclick(260, 120);
  await editor.dialog.getByRole("option", { name: /^Read/ }).click();
  expect(Math.abs((await centre(editor.card("read_1"))).x - 260)).toBeLessThan(10);
});

test("a node dropped on a wire goes between its ends, as one undo step", async ({ editor, open, page }) => {
  const filter = { kind: "where", condition: "y > 0" };
  await open({ ...joined, filter }, { layout: { ...layout, filter: [300, 160] } });
  await editor.drag(editor.card("filter"), editor.wire("b to both"));
  await expect(editor.problems).toHaveCount(0);
  expect((await editor.saved()).nodes.both).toEqual({ kind: "join", inputs: ["a", "filter"], on: "a.id = filter.id" });
  await page.keyboard.press("Control+z");
  await expect(editor.button("Undo")).toBeDisabled();

  await editor.drag(editor.component("limit"), editor.wire("both to out"));
  await expect(editor.wire("both to limit_1")).toBeAttached();
  await expect(editor.wire("limit_1 to out")).toBeAttached();
  expect((await editor.saved()).layout).toMatchObject({ both: [300, 50], limit_1: [500, 50], out: [700, 50] });
});

test("several nodes are selected, moved and deleted together", async ({ editor, open, page }) => {
  await open(joined, { layout });
  const [a, b] = [await centre(editor.card("a")), await centre(editor.card("b"))];
  await page.keyboard.down("Shift");
  await editor.drag({ x: a.x, y: a.y - 50 }, { x: b.x + 20, y: b.y });
  await editor.card("out").click();
  await editor.card("b").click();
  await page.keyboard.up("Shift");
  expect(await selected(editor)).toEqual(["a", "out"]);
  await editor.drag(a, { x: a.x, y: a.y - 30 });
  await page.keyboard.press("ArrowRight");
  expect((await editor.saved()).layout).toEqual({ ...layout, a: [10, -30], out: [510, 20] });
  await page.keyboard.press("Delete");
  await expect(editor.cards).toHaveCount(2);
  await page.keyboard.press("Control+z");
  await page.keyboard.press("Control+a");
  await expect(editor.inspector).toContainText("4 nodes");
  await editor.card("b").click();
  expect(await selected(editor)).toEqual(["b"]);
});

test("nodes are copied to another tab, and a field keeps its own clipboard", async ({ open, page, site }) => {
  await open(joined, { layout });
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  const other = new Editor(await page.context().newPage());
  await other.visit(site.url);
  await other.button("New").click();
  await other.page.keyboard.press("Control+v");
  await other.page.keyboard.press("Control+v");
  await expect(other.cards).toHaveCount(8);
  const { nodes } = await other.saved();
  expect(nodes).toMatchObject({ ...joined, both_2: { inputs: ["a_2", "b_2"], on: "a_2.id = b_2.id" } });
  await other.page.keyboard.press("Control+x");
  await expect(other.cards).toHaveCount(4);

  await other.card("both").click();
  await other.field("nodes.both.on").click();
  for (const key of ["a", "x", "v", "v"]) await other.page.keyboard.press(`Control+${key}`);
  await expect(other.field("nodes.both.on")).toHaveValue("a.id = b.ida.id = b.id");
  await other.card("out").click();
  await other.page.keyboard.press("Control+v");
  await expect(other.page.getByText("The clipboard holds no nodes")).toBeVisible();
  await other.page.keyboard.press("Control+d");
  await expect(other.wire("both to out_2")).toBeAttached();
});

test("Arrange changes only the layout, and is undone", async ({ editor, open, page }) => {
  const tangled: Workflow["layout"] = { a: [400, 90], b: [30, 0], both: [0, 100], out: [10, 110] };
  await open(joined, { layout: tangled });
  await page.keyboard.press("l");
  const tidy = { a: [0, 0], b: [0, 80], both: [220, 40], out: [440, 40] };
  expect(await editor.saved()).toEqual({ drover: 1, nodes: joined, layout: tidy });
  await page.keyboard.press("Control+z");
  expect((await editor.saved()).layout).toEqual(tangled);
});

test("search and the minimap lead to nodes that are out of view", async ({ editor, open, page }) => {
  const filters = Array.from({ length: 30 }, (_, index) => [
    `n${index + 1}`,
    { kind: "where", inputs: [`n${index}`], condition: `x <> ${100 + index}` },
  ]);
  await open({ n0: joined.a, ...Object.fromEntries(filters) });
  const minimap = editor.canvas.getByRole("img", { name: "Minimap" });
  await expect(minimap).toBeHidden();
  await page.keyboard.press("/");
  await page.keyboard.type("<> 127");
  await expect(editor.dialog.getByRole("option")).toHaveText(["n28condition: x <> 127"]);
  await page.keyboard.press("Enter");
  await expect(editor.card("n28")).toBeFocused();
  await expect(editor.card("n28")).toBeInViewport();
  await expect(editor.card("n15")).not.toBeInViewport();
  await minimap.click();
  await expect(editor.card("n15")).toBeInViewport();
});

test("the exported picture is an SVG in which text stays text", async ({ editor, open, page }) => {
  await open({ ...joined, both: { ...joined.both, on: "<script>&" } }, { name: "Q1 <b>" });
  const { name, text } = await editor.download("Export as SVG");
  expect(name).toBe("q1-b.svg");
  const parsed = await page.evaluate((svg) => {
    const picture = new DOMParser().parseFromString(svg, "image/svg+xml");
    const words = [...picture.querySelectorAll("text")].map((part) => part.textContent);
    return { words, faults: picture.querySelectorAll("parsererror, script, b").length };
  }, text);
  expect(parsed).toEqual({ faults: 0, words: expect.arrayContaining(["a", "both", "Join <script>&", "out"]) });
});

test("a group is named, folded, moved and unfolded, and changes no script", async ({ editor, open, page }) => {
  await open(joined, { layout });
  const script = (await editor.download("Download the script")).text;
  await editor.card("both").click();
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("g");
  await page.keyboard.press("Enter");
  await expect(editor.inspector.getByLabel("Title")).toBeFocused();
  await page.keyboard.press("Control+a");
  await page.keyboard.type("Report");
  await page.keyboard.press("Escape");
  const group = editor.card("Report");
  await expect(group).toBeFocused();
  await page.keyboard.press("e");
  await expect(editor.card("out")).toBeHidden();
  await expect(editor.wire("both to out")).toBeHidden();
  await expect(editor.wire("a to both")).toBeVisible();
  const at = await centre(group);
  await editor.drag(at, { x: at.x, y: at.y + 50 });
  expect((await editor.download("Download the script")).text).toBe(script);
  expect((await editor.saved()).layout).toEqual({
    ...layout,
    both: [300, 100],
    out: [500, 100],
    "group.1": { title: "Report", nodes: ["both", "out"], folded: true },
  });

  await editor.card("b").click();
  await page.keyboard.press("Delete");
  await expect(page.locator(".group .badge")).toHaveText("1");
  await editor.button("Unfold", group).click();
  await expect(editor.card("out")).toBeVisible();
  await editor.button("Ungroup").click();
  await expect(group).toHaveCount(0);
});

test("a note is written, moved, exported and deleted", async ({ editor, open, page }) => {
  await open(joined, { layout });
  await page.keyboard.press("n");
  await expect(editor.inspector.getByLabel("Text")).toBeFocused();
  await page.keyboard.type("Ask <finance>\nfirst");
  const note = editor.canvas.getByRole("note").filter({ hasText: "Ask" });
  await expect(note).toHaveText("Ask <finance> first");
  const at = await centre(note);
  await editor.drag(at, { x: at.x + 40, y: at.y });
  await page.keyboard.press("ArrowDown");
  await expect.poll(() => centre(note)).toEqual({ x: at.x + 40, y: at.y + 10 });
  await page.reload();
  await expect(note).toBeInViewport();
  expect((await editor.download("Export as SVG")).text).toContain(">Ask &lt;finance&gt;<");
  await note.click();
  await page.keyboard.press("Delete");
  expect((await editor.saved()).layout).toEqual(layout);
});

test("a right click offers what suits a node or the background, also to the keyboard", async ({
  editor,
  open,
  page,
}) => {
  await open({ sales: read("sales", "id") });
  const menu = page.getByRole("menu");
  await editor.card("sales").click({ button: "right" });
  await menu.getByRole("menuitem", { name: "Duplicate" }).click();
  await expect(editor.cards).toHaveCount(2);
  await expect(menu).toBeHidden();

  await editor.card("sales").click();
  await page.keyboard.press("Shift+F10");
  await expect(menu.getByRole("menuitem", { name: "Edit" })).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await expect(menu.getByRole("menuitem", { name: "Delete" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(editor.card("sales")).toHaveCount(0);

  await editor.canvas.click({ button: "right", position: { x: 20, y: 20 } });
  await expect(menu.getByRole("menuitem").first()).toHaveText(/Add a node/);
  await expect(menu.getByRole("menuitem", { name: "Delete" })).toHaveCount(0);
  await page.keyboard.press("Escape");
  await expect(menu).toBeHidden();
  await expect(editor.cards).toHaveCount(1);
});
