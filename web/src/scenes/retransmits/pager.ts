import type { View } from "../../state/permalink";
import { box, button, note, setText } from "../../ui/dom";
import type { Field } from "../../ui/fields";
import { ms } from "../../ui/format";
import type { TransferRun } from "./model";

const shortestSpanMs = 20;

/** Moves and zooms the stretch of a run that is drawn. */
export function pager(look: (view: View) => void): Field<TransferRun> {
  let run: TransferRun | undefined;
  const move = (shift: number, zoom: number): void => {
    if (!run) return;
    const { start, end } = run.timeline;
    const span = (end - start) * zoom;
    const from = Math.max(0, start + shift * span);
    look({ ...run.view, from, span, t: from + span });
  };
  const earlier = button("Earlier", () => move(-0.5, 1));
  const later = button("Later", () => move(0.5, 1));
  const closer = button("Zoom in", () => move(0, 0.5));
  const wider = button("Zoom out", () => move(0, 2));
  const where = note();

  return {
    node: box("row pager", closer, wider, earlier, later, where),
    set(shown) {
      run = shown;
      const { start, end } = shown.timeline;
      const { durationMs } = shown.report;
      earlier.disabled = start <= 0;
      later.disabled = end >= durationMs;
      closer.disabled = end - start < 2 * shortestSpanMs;
      wider.disabled = end - start >= durationMs;
      const focus =
        shown.view.message === undefined ? "" : ` Message ${shown.view.message} is highlighted.`;
      setText(where, `Showing ${ms(start)} to ${ms(end)} of ${ms(durationMs)}.${focus}`);
    },
  };
}
