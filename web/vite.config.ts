import { defineConfig } from "vite";
import { oneFile } from "./one-file";
import { pageModule } from "./page-module";

export default defineConfig({
  root: import.meta.dirname,
  // Relative addresses let the built site be served from any sub-path.
  base: "./",
  resolve: { alias: [pageModule] },
  plugins: [oneFile("taut.html")],
  worker: { format: "es" },
});
