import "./recording.css";
import { clearNotice, showNotice } from "../../shell/notice";
import type { Address } from "../../state/permalink";
import { box, element, heading, setText } from "../../ui/dom";
import { reasonOf } from "../../ui/errors";
import { fileButton } from "../../ui/file-button";
import { handOver, takeFile } from "../trace/hand-over";
import { textOf } from "../trace/shapes";
import { realRun } from "./model";
import { readRecording } from "./read";
import { RecordingView } from "./recording-view";
import sample from "./sample.jsonl?raw";
import { summary } from "./words";

const sampleName = "A sample, from three processes on a lossy link, one of which is killed";

function takeDrops(open: (file: File) => void, signal: AbortSignal): void {
  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  const onDrop = (event: DragEvent): void => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    clearNotice();
    open(file);
  };
  addEventListener("drop", onDrop, { signal });
}

/** #/recording: what one real node did, from a file. */
export async function showRecording(
  main: HTMLElement,
  _: Address,
  signal: AbortSignal,
): Promise<void> {
  const view = new RecordingView(signal);
  const status = element("p", { class: "note", role: "status" });
  const show = (name: string, text: string): void => {
    const recording = readRecording(text);
    view.show(realRun(recording));
    setText(status, `${name}. ${summary(recording)}`);
  };
  const open = async (file: File): Promise<void> => {
    if (!(await handOver(file, "recording"))) show(file.name, await textOf(file));
  };
  const openOrSay = (file: File): Promise<void> =>
    open(file).catch((error) => showNotice(`Cannot open ${file.name}: ${reasonOf(error)}`));

  const head = heading(
    "A real run, explained",
    "Run ",
    element("code", {}, "taut node --record run.jsonl"),
    ", and open the file here or drop it on the page. It never leaves this tab.",
  );
  const [opener, input] = fileButton("Open recording", "", open);
  opener.classList.add("primary");
  document.title = "Real run · taut";
  main.replaceChildren(
    box("stack scene scene-recording", head, box("opener", opener, input, status), view.node),
  );
  takeDrops(openOrSay, signal);
  const file = takeFile();
  if (file) await openOrSay(file);
  else show(sampleName, sample);
}
