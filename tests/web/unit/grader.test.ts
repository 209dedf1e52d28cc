import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { csvParse } from "d3";
import { expect, test } from "vitest";
import { findSubmissions } from "../../../web/grader/submissions";
import { output, root, temporaryFolder } from "../../npm/support";
import { solution } from "../solutions/read";

const folder = temporaryFolder();
const right = solution("transfer/right");

function handIn(name, files) {
  for (const [path, contents] of Object.entries<string | Buffer>(files)) {
    mkdirSync(dirname(join(folder, name, path)), { recursive: true });
    writeFileSync(join(folder, name, path), contents);
  }
  return join(folder, name);
}

function grade(...args) {
  const program = [join(root, "node_modules/.bin/tsx"), join(root, "web/grader/main.ts")];
  return output(process.execPath, [...program, ...args], folder, { INIT_CWD: folder });
}

test("files as students save them read as the same code", () => {
  const code = `// Zoë\n${right}`;
  const utf16 = (text) => Buffer.from(text, "utf16le");
  const files = {
    "bom.js": `\uFEFF${code}`,
    "crlf.js": code.replaceAll("\n", "\r\n"),
    "latin.js": Buffer.from(code, "latin1"),
    "nested/lab 3/src/transfer.mjs": code,
    "notepad.js.txt": utf16(`\uFEFF${code}`),
    "unmarked.JS": utf16(code),
    "utf16be.js": utf16(`\uFEFF${code}`).swap16(),
  };
  const clutter = {
    ".DS_Store": "\0",
    "__MACOSX/._bom.js": "\0",
    "nested/README.md": "my sender and receiver",
    "nested/detector.js": solution("detector/right"),
    "nested/node_modules/x/index.js": right,
  };
  const found = findSubmissions(handIn("saved", { ...files, ...clutter }), "transfer");
  expect(found).toStrictEqual(
    Object.keys(files).map((file) => ({ name: file.split(/[./]/)[0], file, code })),
  );
});

test("what cannot be code gets a reason", () => {
  const path = handIn("unfit", {
    "blank.js": " \n",
    "huge.js": `//${"x".repeat(300_000)}`,
    "hollow/.keep": "",
    "rich.js": "{\\rtf1 function sender",
    "work.zip": "PK\x03\x04...",
  });
  symlinkSync(join(path, "rich.js"), join(path, "link.js"));
  const reasons = [/empty/, /holds no file/, /longer than 100 kB/, /a link/, /rich text/, /zip/];
  expect(findSubmissions(path, "transfer")).toMatchObject(
    reasons.map((reason) => ({ problem: expect.stringMatching(reason) })),
  );
});

test("a class is graded into a CSV, whatever its members hand in", async () => {
  const claim = "forger,forger.js,pass,7,7";
  handIn("class", {
    '=1+1;=2,"x"\n\u001b[2J.js': 'throw { name: "@SUM(A1)", message: "\\r\\n-2" };',
    "Zoë.js": right,
    "bit.js": solution("transfer/alternating-bit"),
    "empty.js": "",
    "forger.js": `console.log("${claim}"); process.send("done");`,
    "hog.js": "const all = []; for (;;) all.push(new Uint8Array(1e6));",
  });
  await grade("class", "--seeds", "2");
  const csv = readFileSync(join(folder, "grades.csv"), "utf8");
  const rows = csvParse(csv.replace(/^\uFEFF/, ""));
  expect(csv.trimEnd().split(/[\r\n]/)).toHaveLength(7);
  expect([...rows]).toMatchObject([
    { submission: `'=1+1;'=2,"x" [2J`, result: "fail", message: "'@SUM(A1):  -2" },
    { submission: "Zoë", result: "pass", trials_passed: "7", everything: "pass", promise: "" },
    { result: "fail", trials_passed: "6", loss: "pass", everything: "once", seed: "1" },
    { result: "unchecked", trials_passed: "0", message: "Cannot read the file: it is empty." },
    { result: "fail", trials_passed: "0", line: "1", message: expect.stringMatching("process") },
    { result: "fail", message: expect.stringMatching("64 MiB") },
  ]);

  const { code, stderr } = await grade("class").catch((error) => error);
  expect([code, stderr]).toStrictEqual([1, expect.stringContaining("grades.csv exists")]);
  expect(readFileSync(join(folder, "grades.csv"), "utf8")).toBe(csv);
});

test("code that takes no steps and never ends is stopped by the clock", async () => {
  handIn("stuck", { "a.js": "for (;;) Array.prototype.indexOf.call({ length: 2 ** 52 }, 1);" });
  const [row] = csvParse(await grade("stuck", "--timeout", "1", "--out", "-"));
  expect(row).toMatchObject({ result: "unchecked", message: expect.stringMatching("after 1 s") });
});

test("a detector is scored beside SWIM, on the seeds that the teacher chooses", async () => {
  const files = { "a.js": solution("detector/right"), "b.js": solution("detector/direct-only") };
  handIn("detectors", files);
  const flags = ["--exercise", "detector", "--first-seed", "500", "--seeds", "1", "--out", "-"];
  const [good, bad] = csvParse(await grade("detectors", ...flags));
  expect(good.result).toBe("pass");
  expect(Number(good.swim_detection_ms)).toBeGreaterThan(0);
  expect(bad).toMatchObject({ cut: "accurate", seed: "500", trials_passed: "4" });
});

test.each([
  [[], 2, /expected one folder/],
  [["class", "--seeds", "0"], 2, /--seeds takes a whole number/],
  [["missing"], 1, /no such file or directory.*missing/],
])("the command refuses %j", async (args, status, message) => {
  const { code, stderr } = await grade(...args).catch((error) => error);
  expect([code, stderr]).toStrictEqual([status, expect.stringMatching(message)]);
});
