import type { NetTrace, NetTraceEvent } from "taut-sim";
import { reasonOf } from "../../ui/errors";

export const maxTraceBytes = 64 * 2 ** 20;
const mostEvents = 200_000;
const latestMs = 1e12;

type Fields = Readonly<Record<string, unknown>>;
type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === "string" && value.length <= 1000;
const isTime: Test = (value) => typeof value === "number" && value >= 0 && value <= latestMs;

const shapes: Readonly<Record<NetTraceEvent["type"], Readonly<Record<string, Test>>>> = {
  packet: {
    from: isText,
    to: isText,
    arrivesMs: isTime,
    fate: isText,
    bytes: isTime,
    label: isText,
  },
  message: { node: isText, sender: isText, label: isText },
  life: { node: isText, change: isText },
  note: { node: (value) => value === undefined || isText(value), text: isText },
};

function expectShape(value: unknown, shape: Readonly<Record<string, Test>>, place: string): Fields {
  const fields: Fields = Object(value);
  const wrong = Object.keys(shape).find((key) => !shape[key]?.(fields[key]));
  if (wrong) throw new Error(`${place}${wrong} is missing or wrong`);
  return fields;
}

/** A type that a later release has added is left out. */
function isKnownEvent(value: unknown, index: number): value is NetTraceEvent {
  const place = `events[${index}].`;
  const { type } = expectShape(value, { type: isText, atMs: isTime }, place);
  const [, shape] = Object.entries(shapes).find(([name]) => name === type) ?? [];
  return shape !== undefined && Boolean(expectShape(value, shape, place));
}

function parse(text: string): Fields {
  try {
    return Object(JSON.parse(text));
  } catch (error) {
    throw new Error(`it is not JSON (${reasonOf(error)})`, { cause: error });
  }
}

/** Throws the reason if the text is no trace that this page can draw. */
export function readTrace(text: string): NetTrace {
  const file = parse(text);
  if (file.format !== "taut-trace") throw new Error("it is not a trace from net.trace()");
  if (file.version !== 1) {
    throw new Error(`it has version ${JSON.stringify(file.version)}, and this page reads 1`);
  }
  const { nodes, events, endMs, seed, eventsOmitted } = file;
  expectShape(file, { endMs: isTime, seed: Number.isInteger, eventsOmitted: Number.isInteger }, "");
  if (!Array.isArray(nodes) || !Array.isArray(events)) throw new Error("it lacks nodes or events");
  if (events.length > mostEvents) throw new Error("it has more than 200,000 events");
  for (const [index, node] of nodes.entries()) {
    expectShape(node, { name: isText, address: isText }, `nodes[${index}].`);
  }
  return {
    format: "taut-trace",
    version: 1,
    seed: Number(seed),
    endMs: Number(endMs),
    nodes,
    events: events.filter(isKnownEvent).sort((a, b) => a.atMs - b.atMs),
    eventsOmitted: Number(eventsOmitted),
  };
}
