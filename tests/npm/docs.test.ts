import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { output, root } from "./support";

const read = (path) => readFileSync(join(root, path), "utf8");
const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

describe("docs/javascript.md", () => {
  const examples = captures(read("docs/javascript.md"), /^```js\n(.*?)^```$/gms);

  test("has examples", () => {
    expect(examples.length).toBeGreaterThan(0);
  });

  test.each(examples.map((code, i) => [i + 1, code]))(
    "example %i prints what its comments say",
    async (_, code) => {
      const printed = await output(process.execPath, ["--input-type=module", "--eval", code]);
      expect(printed.trimEnd().split("\n")).toStrictEqual(
        captures(code, /console\.log\(.*\); \/\/ (.*)$/gm),
      );
    },
  );
});

describe("docs/contributing.md", () => {
  const doc = read("docs/contributing.md");

  /** The names in the first column of the table with this heading. */
  function column(heading) {
    const [table] = captures(doc, new RegExp(`^\\| ${heading} \\|(.*?)\n\n`, "gms"));
    return captures(table, /^\| `(.*?)`/gm);
  }

  /** What a command lists after refusing a name. */
  async function offered(program, args) {
    const { stderr } = await output(program, [...args, "nonsense"]).catch((error) => error);
    return /of: (.*)/.exec(stderr)[1].split(/,? /);
  }

  test("names npm scripts that exist", () => {
    const scripts = Object.keys(JSON.parse(read("package.json")).scripts);
    const named = column("command").map((command) => command.split(" ").at(-1));
    expect(scripts).toStrictEqual(expect.arrayContaining(named));
  });

  test("lists the suites of npm test and the stages of CI", async () => {
    expect(column("suite")).toStrictEqual(await offered("npm", ["test", "--"]));
    expect(column("stage")).toStrictEqual(await offered("bash", [".ci/run"]));
  });

  test("names presets and workflows that exist", () => {
    const presets = JSON.parse(read("CMakePresets.json")).testPresets.map(({ name }) => name);
    expect(presets).toStrictEqual(expect.arrayContaining(captures(doc, /--preset (\w+)/g)));
    expect(captures(doc, /`(\w+\.yml)`/g).sort()).toStrictEqual(
      readdirSync(join(root, ".github/workflows")),
    );
  });
});
