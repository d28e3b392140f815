// A real gateway with two clusters, whose stand-ins for Hive refuse each login with their own name.

import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Sandbox } from "./support/sandbox.ts";
import { expect, test } from "./support/test.ts";
import { fragment } from "./support/workflows.ts";

async function cluster(name: string): Promise<string> {
  const words = `this is ${name}`;
  const refusal = Buffer.from([3, 0, 0, 0, words.length, ...Buffer.from(words)]);
  const server = createServer((socket) => socket.on("error", () => {}).once("data", () => socket.end(refusal)));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `clusters.${name}.hive = "127.0.0.1:${(server.address() as AddressInfo).port}"`;
}

const nodes = {
  numbers: { kind: "read", location: "/in", columns: [{ name: "n", type: "int" }] },
  copy: { kind: "store", inputs: ["numbers"], location: "/out" },
};

test("Run asks which cluster, and the tab keeps the choice", async ({ editor, page }) => {
  const folder = mkdtempSync(join(tmpdir(), "drover-"));
  const config = ['default-cluster = "test"', await cluster("production"), await cluster("test")];
  writeFileSync(join(folder, "drover.toml"), config.join("\n"));
  const gateway = await Sandbox.start(["--config", join(folder, "drover.toml")]);
  try {
    await editor.visit(gateway.address);
    await editor.visit(new URL(fragment({ drover: 1, nodes }), gateway.address).href);
    const choice = editor.dialog.getByRole("combobox", { name: "Cluster" });
    await page.keyboard.press("Control+Enter");
    await expect(choice).toHaveValue("test");
    await choice.selectOption("production");
    await editor.dialog.getByRole("button", { name: "Run" }).click();
    await expect(editor.runPanel).toContainText("this is production", { timeout: 30_000 });

    await page.reload();
    await page.getByRole("tab", { name: "Catalog" }).click();
    const catalog = page.getByRole("tabpanel", { name: "Catalog" });
    await expect(catalog).toContainText("this is production", { timeout: 30_000 });
    await expect(catalog.getByRole("combobox", { name: "Cluster" })).toHaveValue("production");
    await catalog.getByRole("combobox", { name: "Cluster" }).selectOption("test");
    await expect(catalog).toContainText("this is test", { timeout: 30_000 });
    await page.keyboard.press("Control+Enter");
    await expect(choice).toHaveValue("test");
  } finally {
    await gateway.stop();
    rmSync(folder, { recursive: true });
  }
});
