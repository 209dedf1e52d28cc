import type { NetTrace } from "taut-sim";
import { showNotice } from "../../shell/notice";
import type { Address } from "../../state/permalink";
import { box, element, heading, setText } from "../../ui/dom";
import { reasonOf } from "../../ui/errors";
import { fileButton } from "../../ui/file-button";
import { count, ms } from "../../ui/format";
import { fileTypes, handOver, takeFile } from "./hand-over";
import { traceLog } from "./model";
import { railsDrawing } from "./net-rails";
import { readTrace } from "./read";
import { textOf } from "./shapes";
import { Viewer } from "./viewer";

function summary({ seed, endMs, nodes, eventsOmitted }: NetTrace): string {
  const cut = eventsOmitted > 0 ? ` Its first ${count(eventsOmitted, "event")} were not kept.` : "";
  return `Seed ${seed}, ${count(nodes.length, "node")}, ${ms(endMs)}.${cut}`;
}

/** #/trace: a run of somebody's own code on taut-sim, from a file. */
export async function showTrace(main: HTMLElement, _: Address, signal: AbortSignal): Promise<void> {
  const viewer = new Viewer(signal);
  const status = element("p", { class: "note", role: "status" });
  const open = async (file: File): Promise<void> => {
    if (await handOver(file, "trace")) return;
    const trace = readTrace(await textOf(file));
    const log = traceLog(trace);
    const endMs = Math.max(trace.endMs, log.at(-1)?.time ?? 0);
    setText(status, summary(trace));
    viewer.show({
      startMs: trace.eventsOmitted > 0 ? (log[0]?.time ?? 0) : 0,
      endMs,
      momentMs: log.at(-1)?.time ?? endMs,
      spanMs: 600,
      log,
      drawings: (stretch) => ({ trace: railsDrawing(file.name, trace, stretch) }),
    });
  };

  const head = heading(
    "A run of your own code",
    "Make a network with ",
    element("code", {}, "taut.simNet({ trace: true })"),
    ", save ",
    element("code", {}, "JSON.stringify(net.trace())"),
    " to a file, and open it here. It opens at its last event, and never leaves this tab.",
  );
  const opener = box("row", ...fileButton("Open trace", fileTypes, open), status);
  document.title = "Trace · taut";
  main.replaceChildren(box("stack scene scene-trace", head, opener, viewer.node));
  const file = takeFile();
  if (!file) return;
  await open(file).catch((error) => showNotice(`Cannot open ${file.name}: ${reasonOf(error)}`));
}
