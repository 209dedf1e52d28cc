// Builds the page a second time, as one HTML file that works from disk.

import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build, type Plugin, type Rolldown } from "vite";
import { pageModule } from "./page-module";

const root = import.meta.dirname;

/** A page on disk may load no Worker from a file, nor one that is a module. */
const inlineWorkers: Plugin = {
  name: "inline-workers",
  enforce: "pre",
  resolveId(source, importer) {
    return source.endsWith("?worker") ? this.resolve(`${source}&inline`, importer) : null;
  },
};

async function bundle(): Promise<{ script: string; style: string }> {
  const output = { format: "iife", codeSplitting: false } as const;
  const built = (await build({
    configFile: false,
    root,
    mode: "offline",
    logLevel: "error",
    resolve: { alias: [pageModule] },
    plugins: [inlineWorkers],
    worker: { format: "iife", rolldownOptions: { output } },
    build: {
      write: false,
      cssCodeSplit: false,
      modulePreload: false,
      assetsInlineLimit: Number.POSITIVE_INFINITY,
      rolldownOptions: { input: join(root, "src/main.ts"), output },
    },
  })) as Rolldown.RolldownOutput;
  const [script, ...others] = built.output;
  const [style, ...strays] = others;
  if (style?.type !== "asset" || strays.length > 0) {
    throw new Error(`expected one style sheet, not ${others.map(({ fileName }) => fileName)}`);
  }
  return { script: script.code, style: String(style.source) };
}

async function page(): Promise<string> {
  const { script, style } = await bundle();
  const icon = await readFile(join(root, "public/icon.svg"), "base64");
  // Inside a script element, these would end it or keep it from ending.
  const safe = script.replace(/<(?=\/script|!--)/gi, "\\x3C");
  return (await readFile(join(root, "index.html"), "utf8"))
    .replaceAll("/icon.svg", `data:image/svg+xml;base64,${icon}`)
    .replace(
      /<script .*<\/script>/,
      () => `<style>${style}</style><script type="module">${safe}</script>`,
    );
}

export function oneFile(name: string): Plugin {
  return {
    name: "one-file",
    apply: "build",
    async writeBundle({ dir = root }) {
      await writeFile(join(dir, name), await page());
    },
  };
}
