import { defineConfig } from "@playwright/test";
import { launchOptions, repository } from "./site";

export default defineConfig({
  testMatch: "*.spec.ts",
  outputDir: `${repository}/test-results`,
  reporter: "list",
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 30_000 },
  // A still page costs no CPU. Tests that need motion press Play, or ask for it.
  use: { launchOptions, viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" },
});
