import { test as base, expect } from "@playwright/test";
import { Editor } from "./editor.ts";
import { Site } from "./site.ts";
import { fragment, type Workflow } from "./workflows.ts";

interface Fixtures {
  site: Site;
  /** A tab that has not been anywhere yet. */
  editor: Editor;
  /** Opens a workflow of these nodes from the static site, by its link. */
  open: (nodes: Workflow["nodes"], rest?: Partial<Workflow>) => Promise<void>;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  site: async ({}, use) => {
    const site = await Site.start();
    await use(site);
    site.stop();
  },
  editor: async ({ page, context }, use) => {
    const faults: string[] = [];
    context.on("weberror", (fault) => faults.push(String(fault.error())));
    context.on("console", (message) => {
      if (/panicked|Content Security Policy/.test(message.text())) faults.push(message.text());
    });
    await use(new Editor(page));
    expect(faults).toEqual([]);
  },
  open: async ({ editor, site }, use) => {
    await use((nodes, rest) => editor.visit(site.url + fragment({ drover: 1, nodes, ...rest })));
  },
});

export { expect };
