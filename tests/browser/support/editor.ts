import { text } from "node:stream/consumers";
import { expect, type Locator, type Page } from "@playwright/test";
import type { Workflow } from "./workflows.ts";

export type Point = { x: number; y: number };

export async function centre(target: Locator | Point): Promise<Point> {
  if ("x" in target) return target;
  await target.waitFor({ state: "attached" });
  const box = await target.boundingBox();
  if (!box) throw new Error(`${target} is not shown`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** The editor in one tab, driven with the pointer and the keyboard. */
export class Editor {
  readonly canvas: Locator;
  readonly cards: Locator;
  readonly inspector: Locator;
  readonly problems: Locator;
  readonly script: Locator;
  readonly runPanel: Locator;
  readonly dialog: Locator;

  constructor(readonly page: Page) {
    this.canvas = page.getByRole("region", { name: "Canvas" });
    this.cards = page.locator("[data-node]");
    this.inspector = page.getByRole("complementary", { name: "Inspector" });
    this.problems = page.getByRole("region", { name: "Problems" }).getByRole("button");
    this.script = page.getByRole("tabpanel", { name: "HiveQL" });
    this.runPanel = page.getByRole("tabpanel", { name: "Run" });
    this.dialog = page.getByRole("dialog");
  }

  async visit(address: string) {
    await this.page.goto(address);
    // The unoptimised page is large, and slow to start on a busy machine.
    await expect(this.canvas).toBeVisible({ timeout: 30_000 });
    // It comes with the part of the editor that loads later.
    await expect(this.page.locator("dialog")).toBeAttached({ timeout: 30_000 });
  }

  button(name: string, within: Locator | Page = this.page): Locator {
    return within.getByRole("button", { name, exact: true });
  }

  card(name: string): Locator {
    return this.canvas.getByRole("group", { name, exact: true });
  }

  outlet(name: string, output?: string): Locator {
    return this.card(name).locator(output ? `[data-output="${output}"] [data-outlet]` : "[data-outlet]");
  }

  inlet(name: string, port = 0): Locator {
    return this.card(name).locator(`[data-inlet="${port}"]`);
  }

  wire(label: string): Locator {
    return this.canvas.getByRole("img", { name: label, exact: true });
  }

  /** The control for a path in the file, such as `nodes.totals.columns[0].expr`. */
  field(path: string): Locator {
    return this.page.locator(`[id="field:${path}"]`);
  }

  component(kind: string): Locator {
    return this.page.getByRole("navigation", { name: "Components" }).locator(`[data-kind="${kind}"]`);
  }

  /** Presses at `from` and moves to `to`, without letting go. */
  async pull(from: Locator | Point, to: Locator | Point) {
    const [start, end] = [await centre(from), await centre(to)];
    await this.page.mouse.move(start.x, start.y);
    await this.page.mouse.down();
    await this.page.mouse.move(end.x, end.y, { steps: 4 });
  }

  async drag(from: Locator | Point, to: Locator | Point) {
    await this.pull(from, to);
    await this.page.mouse.up();
  }

  /** Types over what `control` holds. */
  async type(control: Locator, value: string) {
    await control.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("Delete");
    await this.page.keyboard.type(value);
  }

  /** Turns the wheel over the script until `target` exists: only the lines near the view do. */
  async scrollTo(target: Locator) {
    await this.page.locator(".dock .script").hover();
    await this.page.mouse.wheel(0, -100_000);
    await expect(async () => {
      await this.page.mouse.wheel(0, 100);
      await expect(target.first()).toBeAttached({ timeout: 300 });
    }).toPass({ timeout: 15_000, intervals: [0] });
  }

  /** Selects a node by searching for it, which brings it into view. */
  async find(name: string) {
    await this.page.keyboard.press("ControlOrMeta+k");
    await this.dialog.getByRole("combobox").fill(name);
    await this.page.keyboard.press("Enter");
    await expect(this.page.getByLabel("Node name")).toHaveValue(name);
  }

  async rename(name: string) {
    await this.type(this.page.getByLabel("Node name"), name);
    await this.page.keyboard.press("Enter");
  }

  async openFile(contents: string | Buffer, name = "flow.drover.json") {
    await this.button("Open").click();
    const chooser = this.page.waitForEvent("filechooser");
    await this.button("Choose a file…").click();
    await (await chooser).setFiles({ name, mimeType: "application/json", buffer: Buffer.from(contents) });
    await expect(this.button("Choose a file…")).toBeHidden();
  }

  async download(button: string): Promise<{ name: string; text: string }> {
    const started = this.page.waitForEvent("download");
    await this.button(button).click();
    const download = await started;
    return { name: download.suggestedFilename(), text: await text(await download.createReadStream()) };
  }

  async saved(): Promise<Workflow> {
    return JSON.parse((await this.download("Save")).text);
  }

  async shareLink(): Promise<string> {
    await this.button("Share").click();
    await expect(this.dialog).toContainText("Copied");
    await this.page.keyboard.press("Escape");
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The rows that a run shows for a store. */
  rows(store: string): Promise<string[][]> {
    const table = this.runPanel.getByRole("table", { name: new RegExp(`^${store} `) });
    return table
      .locator("tbody tr")
      .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
  }
}
