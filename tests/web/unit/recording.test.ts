import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { realRun } from "../../../web/src/scenes/recording/model";
import { readRecording } from "../../../web/src/scenes/recording/read";
import { summary } from "../../../web/src/scenes/recording/words";

// As `taut node` wrote it. People keep such files, so it is never edited.
const stored = readFileSync("web/src/scenes/recording/sample.jsonl", "utf8");
const lines = stored.trimEnd().split("\n");
const header = { format: "taut-recording", version: 1, node: "a", address: "10.0.0.1:1" };

function runOf(events, changes = {}) {
  const timed = events.map((event, index) => ({ atMs: 10 * index, peer: "b", ...event }));
  const text = [{ ...header, ...changes }, ...timed].map((line) => JSON.stringify(line)).join("\n");
  return realRun(readRecording(text));
}

describe("a stored recording of version 1", () => {
  const run = realRun(readRecording(stored));

  test("opens whole, with words for every event", () => {
    expect(run.log.filter(({ text }) => text !== "")).toHaveLength(lines.length - 1);
    expect(run.log.map(({ text }) => text).join()).not.toMatch(/undefined|NaN|127\.0/);
    expect(run.members).toStrictEqual(["drone", "rover"]);
    expect(summary(run.recording)).toBe(
      "Node station at 127.0.0.1:47320, for 7,693 ms, from 2026-12-31 17:09:16.292 UTC.",
    );
  });

  test("explains every retransmit", () => {
    const resent = lines.filter((line) => line.includes('"replaces"'));
    const explained = run.retransmits.filter(({ title }) => title.startsWith("packet"));
    expect(explained.filter(({ why }) => /timer/.test(why))).toHaveLength(resent.length);
    expect(explained[0].why).toMatch(/^A later packet .* packet 1 was not. No timer had to fire.$/);
    expect(explained[2]).toMatchObject({
      title: "packet 7 with message 20 to drone",
      why:
        "No ack came for packet 6 before the retransmission timer fired. " +
        "The timer was set by SRTT plus four times the RTT's variation.",
    });
  });

  test("explains the verdicts on the member that was killed", () => {
    const [, suspect, dead] = run.verdicts.filter(({ member }) => member === "drone");
    expect(suspect.why).toContain("suspect: no probe was answered, direct or indirect.");
    expect(suspect.evidence).toMatch(/^The probe waited \d+ ms. Its last datagram came \d+ ms/);
    expect(run.verdicts.at(-1).evidence).toBe("The rumour came from rover.");
    expect(suspect.untilMs).toBe(dead.atMs);
    expect(dead.why).toContain("dead: it did not refute the suspicion in time.");
    expect(dead.evidence).toContain("It had been suspect for 2,246 ms.");
  });

  test("reads the same with other line ends, blank lines and a later release's additions", () => {
    const later = lines.map((line) => line.replace("{", '{"new":1,'));
    later.splice(5, 0, '{"atMs":1,"type":"toString"}', "  ");
    const read = readRecording(`\r\n${later.join("\r\n")}`);
    expect(read.events).toMatchObject(readRecording(stored).events);
    expect(summary(read)).toContain("leaves out 1 event of unknown type");
  });

  test("opens wherever it is cut after its first line, and says so", () => {
    for (let size = lines[0].length; size < stored.length - 1; size += 997) {
      const { recording } = realRun(readRecording(stored.slice(0, size)));
      expect(summary(recording)).toContain("It breaks off");
    }
  });
});

test.each([
  ["", "it is empty"],
  ['{"flows":[]}', "it is not a recording"],
  ["null", "it is not a recording"],
  [lines[0].slice(0, 50), "its first line is not one whole JSON object"],
  [stored.replace('"version":1', '"version":2'), "version 2, and this page reads 1: use the page"],
  [stored.replace('"node":"station"', '"node":7'), "in its first line, node is missing or wrong"],
  [lines.toSpliced(2, 0, "{oops").join("\n"), "line 3 is not JSON"],
  [stored.replace('"ping"', '"constructor"'), "in line 2, kind is missing or wrong"],
  [stored.replace('"atMs":', '"atMs":-'), "in line 2, atMs is missing or wrong"],
  [stored + stored, `in line ${lines.length + 1}, another recording starts`],
])("a bad file is refused with its reason (%#)", (text, reason) => {
  expect(() => readRecording(text)).toThrow(reason);
});

test("a retransmit is put down to the loss and the timer of its own connection", () => {
  const data = { type: "sent", kind: "data", bytes: 30 };
  const { retransmits, packets } = runOf([
    { ...data, number: 1 },
    { type: "timerFired", timer: "retransmit", term: "floor", peer: "c" },
    { type: "lost", number: 1, cause: "laterAck" },
    { ...data, number: 2, replaces: 1 },
    { type: "timerFired", timer: "reorder", term: "reordering" },
    { type: "lost", number: 2, cause: "laterAck" },
    { ...data, number: 3, replaces: 2 },
    { type: "acked", number: 2, spurious: true },
    { ...data, number: 4, replaces: 0 },
    { type: "timerFired", timer: "handshake", term: "backoff" },
    { ...data, kind: "hello" },
  ]);
  expect(retransmits.map(({ why }) => why)).toStrictEqual([
    "A later packet was acknowledged while packet 1 was not. No timer had to fire.",
    expect.stringContaining("set by the RTT plus an allowance for reordering"),
    "It carries a message that was sent before.",
    "No answer came to the last hello before the handshake timer fired.",
  ]);
  expect(retransmits[1].evidence).toContain("so this was not needed");
  expect(packets.slice(0, 3).map(({ fate }) => fate)).toStrictEqual(["lost", "late", undefined]);
});

test("a recording says when its beginning was dropped", () => {
  const { recording } = runOf([{ type: "end" }], { omitted: 5000, wholeAfterMs: 1500 });
  expect(summary(recording)).toContain("(5,000 events): from before 1,500 ms it has the verdicts");
});
