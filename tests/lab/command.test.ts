import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { csvParse } from "d3";
import { describe, expect, test } from "vitest";
import { readExamples, temporaryFolder } from "../npm/support";
import { program, root, sim } from "./tools/program";

const folder = temporaryFolder();
const oneDrop = "docs/scenarios/one-drop.json";
const partition = "docs/scenarios/partition-heal.json";
const hasTshark = spawnSync("tshark", ["--version"]).status === 0;

function refusal(args, input = "") {
  const result = spawnSync(program, ["sim", ...args], { cwd: root, input, encoding: "utf8" });
  expect(result.status).toBeGreaterThan(0);
  expect(result.stderr.trimEnd()).not.toContain("\n");
  return result.stderr;
}

describe.runIf(process.platform === "linux")("taut sim", () => {
  test("sums up each flow", () => {
    const report = JSON.parse(sim([oneDrop, "--json"]));
    const text = sim([oneDrop]);
    expect(text).toContain(report.traceHash);
    expect(text).toMatch(new RegExp(`^tcp +10 +10 +30.0 +${report.flows[1].latencyMs.p99}`, "m"));
  });

  test.each(readExamples())("has no warning about $name", ({ text }) => {
    expect(JSON.parse(sim(["-", "--json"], text)).warnings).toBeUndefined();
  });

  test.each([10, 70_000])("prints a link that holds a scenario with a title of %i", (length) => {
    const scenario = { title: "é?>".repeat(length), mesh: { nodes: 2 } };
    const link = sim(["-", "--link", "--seed", "7"], JSON.stringify(scenario));
    const packed = /^#\/open\?v=1&s=([\w-]+)\n$/.exec(link)?.[1] ?? "";
    const unpacked = inflateSync(Buffer.from(packed, "base64url")).toString();
    expect(JSON.parse(unpacked)).toEqual({ ...scenario, seed: 7 });
  });

  test("refuses a link that the page would", () => {
    const scenario = JSON.stringify({ title: "x".repeat(2 ** 20), mesh: { nodes: 2 } });
    expect(refusal(["-", "--link"], scenario)).toContain("at most 1 MiB");
  });

  test("follows a trace from a file, however it was saved, and names a bad line", () => {
    const trace = join(folder, "link.trace");
    const scenario = JSON.stringify({
      flows: [{ transport: { type: "tcp" }, workload: { type: "bulk", stopMs: 10_000 } }],
    });
    for (const text of ["12\n24\n", "\ufeff12 \r\n24\r\n\r\n"]) {
      writeFileSync(trace, text);
      const report = JSON.parse(sim(["-", "--json", "--capacity", trace], scenario));
      expect(report.flows[0].goodputMbps).toBeCloseTo(0.95, 1);
    }
    writeFileSync(trace, "12\nsoon\n");
    expect(refusal(["-", "--capacity", trace], scenario)).toMatch(/link\.trace: .*line 2/i);
  });

  test("marks a stalled flow's figures as lower bounds, and says what was lost", () => {
    const stream = { type: "stream", perSecond: 100, messages: 200 };
    const scenario = JSON.stringify({
      durationMs: 5000,
      flows: [
        { name: "cut", workload: stream },
        { name: "loose", workload: { ...stream, class: 0 } },
      ],
      actions: [{ type: "link", atMs: 1495, loss: 1 }],
    });
    const text = sim(["-"], scenario);
    expect(text).toMatch(/^cut +200 +150 +1.0 +>=3480.0 +>=3500.0 +>=3500.0 /m);
    expect(text).toContain("cut stalled, with 50 still waiting");
    expect(text).toContain("loose lost or let go of 50,");
    expect([...csvParse(sim(["-", "--seeds", "1"], scenario))]).toMatchObject([
      { waiting: "50", lost: "0", stalled_from: "p90" },
      { waiting: "0", lost: "50", stalled_from: "" },
    ]);
  });

  test("tells a mesh's story in order", () => {
    expect(sim([partition])).toMatch(
      /\n +2\.000 s {2}\* partition e\n.* suspects .*\* heal\n.* alive again.*all agree\n/s,
    );
  });

  test("writes the trace without changing the report", () => {
    const path = join(folder, "trace.jsonl");
    const plain = sim([partition, "--json"]);
    expect(sim([partition, "--json", "--trace", path])).toBe(plain);
    const lines = readFileSync(path, "utf8").trimEnd().split("\n");
    const packets = lines.filter((line) => JSON.parse(line).type === "packet");
    expect(packets).toHaveLength(JSON.parse(plain).packets);
    expect(sim([partition, "--trace", "-", "--events", "packet"])).toBe(`${packets.join("\n")}\n`);
  });

  test.runIf(hasTshark)("writes a capture whose checksums Wireshark accepts", () => {
    const path = join(folder, "run.pcap");
    const { flows } = JSON.parse(sim([oneDrop, "--json", "--pcap", path]));
    const count = (protocol) => {
      const checks = ["-o", "ip.check_checksum:TRUE", "-o", `${protocol}.check_checksum:TRUE`];
      const filter = `ip.checksum.status == 1 && ${protocol}.checksum.status == 1`;
      const found = execFileSync("tshark", ["-nr", path, ...checks, "-Y", filter], {
        stdio: "pipe",
      });
      return found.toString().trimEnd().split("\n").length;
    };
    expect([count("udp"), count("tcp")]).toEqual(flows.map((flow) => flow.wire.packets));
  });

  test("sweeps to CSV, with a line for each flow of each run", () => {
    const args = [oneDrop, "--seed", "010", "--seeds", "2", "--vary", "link.delayMs=5,20"];
    const rows = csvParse(sim(args)).filter((row) => row.subject === "tcp");
    expect(rows.map((row) => [row.value, row.seed, row.p50_ms].join())).toEqual([
      "5,10,10",
      "5,11,10",
      "20,10,40",
      "20,11,40",
    ]);
    const hashes = JSON.parse(sim([...args, "--json"])).map((row) => row.report.traceHash);
    expect(rows.map((row) => row.trace_hash)).toEqual(hashes);
  });

  test("gives each change of a mesh its line of CSV", () => {
    const subjects = csvParse(sim([partition, "--seeds", "1"])).map((row) => row.subject);
    expect(subjects).toEqual(["mesh", "partition e", "heal"]);
  });

  test("keeps a user's text as text", () => {
    const scenario = JSON.stringify({ title: "\x1b[2J", durationMs: 1, mesh: { nodes: 1 } });
    expect(sim(["-"], scenario)).not.toContain("\x1b");
    expect(csvParse(sim(["-", "--vary", 'title==A1&"x"'], scenario))[0].value).toBe(`'=A1&"x"`);
  });

  test.each([[[]], [["--check"]], [["--json"]], [["--seeds", "2"]]])(
    "warns once of input with no effect, given %j",
    (flags) => {
      const input = JSON.stringify({ durationMs: 10, warmupMs: 20, mesh: { nodes: 1 } });
      const result = spawnSync(program, ["sim", "-", ...flags], { input, encoding: "utf8" });
      expect(result.status).toBe(0);
      expect(result.stderr).toMatch(/^taut: warning: .*warmupMs: nothing is measured.*\n$/);
    },
  );

  test("names the cause of a failure in one line", () => {
    expect(refusal(["absent.json"])).toContain("absent.json: No such file");
    expect(refusal(["docs"])).toContain("Is a directory");
    expect(refusal(["-"], '{"seed": 1,}')).toContain("line 1, column 12");
    expect(refusal([oneDrop, "--seed", "-1"])).toContain("--seed");
    expect(refusal([oneDrop, "--vary", "link.loss"])).toContain("such as link.loss=");
    expect(refusal([oneDrop, "--vary", "link.loss=5%"])).toContain('found "5%"');
    expect(refusal([oneDrop, "--trace", "/dev/full"])).toContain("No space left");
  });

  test("destroys no file by mistake", () => {
    const path = join(folder, "mine.json");
    const text = readFileSync(join(root, oneDrop), "utf8");
    writeFileSync(path, text);
    expect(refusal([path, "--trace", path])).toContain("would be overwritten");
    expect(readFileSync(path, "utf8")).toBe(text);
    refusal([path, "--trace", join(folder, "never"), "--events", "pakcet"]);
    expect(existsSync(join(folder, "never"))).toBe(false);
  });
});
