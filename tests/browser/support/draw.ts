import { expect } from "@playwright/test";
import type { Editor } from "./editor.ts";
import type { Workflow } from "./workflows.ts";

/** Draws `workflow` on an empty page as a user would: drags each component in, names it, wires it and fills it in. */
export async function draw(editor: Editor, workflow: Workflow) {
  const { page } = editor;
  const { drover: _version, layout: _layout, nodes, parameters = {}, ...settings } = workflow;
  await editor.button("New").click();
  await fill(editor, "", settings);
  for (const [name, parameter] of Object.entries(parameters)) {
    await editor.type(page.getByLabel("Add to Parameters"), name);
    await page.keyboard.press("Enter");
    await expect(editor.field(`parameters.${name}.type`)).toBeFocused();
    await fill(editor, `parameters.${name}.`, parameter);
  }

  const entries = Object.entries(nodes);
  for (const [index, [name, { kind }]] of entries.entries()) {
    const targetPosition = { x: 100 + (index % 4) * 180, y: 50 + Math.floor(index / 4) * 110 };
    await editor.component(kind).dragTo(editor.canvas, { targetPosition });
    await editor.rename(name);
  }
  for (const [name, { kind, inputs = [], ...fields }] of entries) {
    for (const [port, input] of inputs.entries()) await editor.drag(editor.outlet(input), editor.inlet(name, port));
    await editor.card(name).click();
    if (kind === "read") {
      const columns = fields.columns as { name: string; type: string }[];
      await editor.button("Paste many…", editor.field(`nodes.${name}.columns`)).click();
      await page.getByLabel("Columns to add").fill(columns.map((column) => `${column.name} ${column.type}`).join(", "));
      await editor.button(`Add ${columns.length} columns`).click();
      delete fields.columns;
    }
    await fill(editor, `nodes.${name}.`, fields);
  }
}

async function fill(editor: Editor, prefix: string, record: object) {
  for (const [name, value] of Object.entries(record)) await enter(editor, prefix, prefix + name, value);
}

async function enter(editor: Editor, prefix: string, path: string, value: unknown) {
  const control = editor.field(path);
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      await control.getByRole("button", { name: /^Add to/ }).click();
      await expect(editor.field(`${path}[${index}]`).and(editor.page.locator(":focus-within"))).toBeVisible();
      await enter(editor, prefix, `${path}[${index}]`, item);
    }
    return;
  }
  if (typeof value === "object" && value) return fill(editor, `${path}.`, value);
  if ((await control.count()) === 0) {
    await editor
      .field(prefix.slice(0, -1))
      .getByRole("button", { name: /^More options/ })
      .click();
  }
  if (value === true) await control.check();
  else if (await control.evaluate((element) => element.matches("select"))) await control.selectOption(String(value));
  else await editor.type(control, String(value));
  // A list of suggestions may cover the next control.
  await control.blur();
}
