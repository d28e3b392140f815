import { defineConfig } from "@playwright/test";
import browserTests from "../../browser/playwright.config.ts";

export default defineConfig({ ...browserTests, outputDir: "../../../target/page-bench", timeout: 180_000 });
