import { defaultExclude, defineConfig } from "vitest/config";

const timeouts = { testTimeout: 120_000, hookTimeout: 1_200_000 };
const install = "tests/npm/install.test.ts";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...timeouts,
          name: "unit",
          include: ["tests/**/*.test.ts"],
          exclude: [...defaultExclude, install],
        },
      },
      // After the rest, because `npm pack` rewrites the files that they import.
      { test: { ...timeouts, name: "install", include: [install], sequence: { groupOrder: 1 } } },
    ],
  },
});
