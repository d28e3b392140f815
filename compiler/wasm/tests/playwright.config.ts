import { defineConfig } from "@playwright/test";
import browserTests from "../../../tests/browser/playwright.config.ts";

export default defineConfig({
  ...browserTests,
  outputDir: "../../../target/api-tests",
  // The package must run as it is built, without the test runner's translation.
  build: { external: ["**/*.js"] },
});
