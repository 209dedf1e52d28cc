import { defineConfig } from "vite";
import { oneFile } from "./one-file";

export default defineConfig({
  root: import.meta.dirname,
  // Relative addresses let the built site be served from any sub-path.
  base: "./",
  plugins: [oneFile("taut.html")],
  worker: { format: "es" },
});
