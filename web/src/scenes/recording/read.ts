import { grounds, kinds, peerChanges, terms, timers } from "../../sim/describe";
import { expectShape, isText, isTime, type Test } from "../trace/shapes";
import type { Recorded, RecordedKeys, Recording, RecordingHeader } from "./format";
import { healthCauses } from "./words";

const isCount: Test = (value) => Number.isSafeInteger(value) && Number(value) >= 0;
const isFlag: Test = (value) => typeof value === "boolean";
const latestDate = 8.64e15;
const isDate: Test = (value) => typeof value === "number" && value >= 0 && value <= latestDate;

function optional(test: Test): Test {
  return (value) => value === undefined || test(value);
}

function listOf(test: Test): Test {
  return (value) => Array.isArray(value) && value.every(test);
}

function oneOf(names: readonly string[]): Test {
  return (value) => typeof value === "string" && names.includes(value);
}

const headerShape: Record<keyof RecordingHeader, Test> = {
  node: isText,
  address: isText,
  startedUnixMs: optional(isDate),
  omitted: optional(isCount),
  verdictsOmitted: optional(isFlag),
  wholeAfterMs: optional(isTime),
};

const isState = oneOf(["alive", "suspect", "dead", "left"]);
const datagram = {
  peer: isText,
  kind: oneOf(Object.keys(kinds)),
  bytes: isCount,
  number: optional(isCount),
};

const shapes: { [Type in keyof RecordedKeys]: Record<keyof RecordedKeys[Type], Test> } = {
  sent: { ...datagram, messages: optional(listOf(isCount)), replaces: optional(isCount) },
  received: datagram,
  acked: { peer: isText, number: isCount, spurious: isFlag },
  lost: { peer: isText, number: isCount, cause: oneOf(["laterAck", "timeout"]) },
  rebuilt: { peer: isText, number: isCount },
  rtt: { peer: isText, sampleMs: isTime, srttMs: isTime, rtoMs: isTime },
  timerFired: { peer: isText, timer: oneOf(Object.keys(timers)), term: oneOf(Object.keys(terms)) },
  peer: { peer: isText, change: oneOf(Object.keys(peerChanges)) },
  member: {
    about: isText,
    address: isText,
    state: isState,
    restarted: isFlag,
    reason: oneOf(Object.keys(grounds)),
  },
  incarnation: { incarnation: isCount },
  route: { peer: isText, via: listOf(isText) },
  probeFailed: { about: isText, elapsedMs: isTime },
  rumour: { about: isText, peer: isText, state: isState },
  health: { slowdown: isCount, cause: oneOf(Object.keys(healthCauses)) },
  end: {},
};
const shapesByType = new Map<unknown, Record<string, Test>>(Object.entries(shapes));

function parse(line: string): Readonly<Record<string, unknown>> | undefined {
  try {
    return Object(JSON.parse(line));
  } catch {
    return undefined;
  }
}

function readHeader(line: string, start: string): RecordingHeader {
  const header = parse(line);
  if (!header && start.includes('"taut-recording"')) {
    throw new Error("its first line is not one whole JSON object, as each line must be");
  }
  if (header?.format !== "taut-recording") {
    throw new Error("it is not a recording from taut node --record");
  }
  if (header.version !== 1) {
    const advice = Number(header.version) > 1 ? ": use the page of the release that made it" : "";
    throw new Error(
      `it has version ${JSON.stringify(header.version)}, and this page reads 1${advice}`,
    );
  }
  expectShape(header, headerShape, "in its first line, ");
  return header as unknown as RecordingHeader;
}

function isKnown(event: unknown, place: string): event is Recorded {
  const { type, format } = expectShape(event, {}, place);
  if (format !== undefined && type === undefined)
    throw new Error(`${place}another recording starts`);
  expectShape(event, { type: isText, atMs: isTime }, place);
  const shape = shapesByType.get(type);
  return shape !== undefined && Boolean(expectShape(event, shape, place));
}

/** Throws the reason if the text is no recording. A last line that a crash has cut is left out. */
export function readRecording(text: string): Recording {
  const lines = text.trimEnd().split(/\r\n?|\n/);
  const first = lines.findIndex((line) => line.trim() !== "");
  if (first < 0) throw new Error("it is empty");
  const header = readHeader(lines[first] ?? "", text.slice(0, 200));
  const events: Recorded[] = [];
  let unknown = 0;
  for (const [index, line] of lines.entries()) {
    if (index <= first || line.trim() === "") continue;
    const event = parse(line);
    if (!event && index < lines.length - 1) throw new Error(`line ${index + 1} is not JSON`);
    if (!event) break;
    if (isKnown(event, `in line ${index + 1}, `)) events.push(event);
    else unknown++;
  }
  return { ...header, unknown, events: events.sort((a, b) => a.atMs - b.atMs) };
}
