import { AxeBuilder } from "@axe-core/playwright";
import { expect, test } from "./support/test.ts";
import { example, fragment } from "./support/workflows.ts";

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds no serious violation in the ${colorScheme} theme`, async ({ editor, page, site }) => {
    test.slow();
    const audit = async (state: string) => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 150)}`));
      expect.soft(found, state).toEqual([]);
    };
    await page.emulateMedia({ colorScheme });
    await editor.visit(site.url + fragment(example("late-streaks")));
    await audit("a workflow");

    await editor.card("days").click();
    await editor.type(editor.field("nodes.days.keys[0]"), "up");
    await expect(page.getByRole("listbox")).toBeVisible();
    await audit("a form with a mistake and suggestions");

    await editor.button("Undo").click();
    await page.getByRole("region", { name: "Output columns" }).getByRole("button").first().click();
    await audit("a lineage");

    await editor.card("streaks").click({ button: "right" });
    await audit("a menu");

    await page.keyboard.press("Escape");
    await editor.card("streaks").dblclick();
    await audit("the code editor");

    await editor.button("Open").click();
    await audit("a dialog");
  });
}
