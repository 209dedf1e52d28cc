import type { NetTrace, NetTraceEvent } from "taut-sim";
import { reasonOf } from "../../ui/errors";
import { expectShape, type Fields, isText, isTime, type Test } from "./shapes";

const mostEvents = 200_000;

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
