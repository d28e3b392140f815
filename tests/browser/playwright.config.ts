import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

function chromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error("Install Chromium, or set CHROMIUM to its path.");
  return found;
}

export default defineConfig({
  outputDir: "../../target/browser-tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 720 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: { executablePath: chromium() },
    // Each test would keep its own copy of the editor.
    serviceWorkers: "block",
    screenshot: "only-on-failure",
    actionTimeout: 10_000,
  },
});
