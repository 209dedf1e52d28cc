import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  // Relative addresses let the built site be served from any sub-path.
  base: "./",
  worker: { format: "es" },
});
