import { bisectLeft, bisectRight } from "d3";
import { type Drawing, Figure } from "../../charts/figure";
import { moments } from "../../sim/events";
import { Playback } from "../../state/playback";
import { box, button, note, setText } from "../../ui/dom";
import { EventLog, type LogLine } from "../../ui/event-log";
import { ms } from "../../ui/format";
import { player } from "../../ui/player";
import type { Stretch } from "../retransmits/stretch";

/** A finished run, and how to draw any stretch of it. */
export interface Exhibit {
  readonly startMs: number;
  readonly endMs: number;
  /** Where it opens, and how much of it is then in view. */
  readonly momentMs: number;
  readonly spanMs: number;
  /** In order of time. */
  readonly log: readonly LogLine[];
  /** By the name of each figure. */
  drawings(stretch: Stretch): Readonly<Record<string, Drawing>>;
}

const shortestSpanMs = 5;
const mostLines = 6000;
/** What led up to a moment matters more than what followed it. */
const momentAt = 0.8;

/** Diagrams of a stretch of a run, with a player, the events as text, and buttons to move on. */
export class Viewer {
  readonly node: HTMLElement;
  private readonly playback = new Playback(0.1);
  private readonly log = new EventLog();
  private readonly stage = box("stack");
  private readonly figures = new Map<string, Figure>();
  private readonly where = note();
  private readonly closer = button("Zoom in", () => this.zoom(0.5));
  private readonly wider = button("Zoom out", () => this.zoom(2));
  private readonly earlier = button("Earlier", () => this.shift(-0.5));
  private readonly later = button("Later", () => this.shift(0.5));
  private exhibit: Exhibit | undefined;
  private times: readonly number[] = [];

  constructor(private readonly signal: AbortSignal) {
    const pager = box("row", this.closer, this.wider, this.earlier, this.later, this.where);
    this.node = box("stack", pager, this.stage, player(this.playback, signal), this.log.node);
    this.node.hidden = true;
    this.playback.onChange(() => {
      for (const figure of this.figures.values()) figure.seek(this.playback.time);
      this.log.seek(this.playback.time);
    });
  }

  show(exhibit: Exhibit): void {
    this.exhibit = exhibit;
    this.times = exhibit.log.map(({ time }) => time);
    this.node.hidden = false;
    this.log.show(() => exhibit.log);
    const room = Math.min(1, Math.max(0.4, this.node.clientWidth / 1000));
    this.goTo(exhibit.momentMs, exhibit.spanMs * room);
  }

  /** Shows a moment and what led up to it, or as much of that as can be drawn. */
  goTo(momentMs: number, spanMs: number): void {
    const around = (span: number): Stretch => this.fitted(momentMs - momentAt * span, span);
    let span = spanMs;
    while (span > shortestSpanMs && this.isCrowded(around(span))) span /= 2;
    this.look(around(span), momentMs);
  }

  private get span(): number {
    return this.playback.timeline.end - this.playback.timeline.start;
  }

  /** Room after the run's end keeps its last moment off the edge. */
  private get lastMs(): number {
    return (this.exhibit?.endMs ?? 0) + 100;
  }

  private fitted(from: number, span: number): Stretch {
    const first = this.exhibit?.startMs ?? 0;
    const start = Math.max(first, Math.min(Math.round(from), this.lastMs - span));
    return { start, end: Math.min(start + span, this.lastMs) };
  }

  private timesIn({ start, end }: Stretch): number[] {
    return this.times.slice(bisectLeft(this.times, start), bisectRight(this.times, end));
  }

  private isCrowded(stretch: Stretch): boolean {
    return this.timesIn(stretch).length > mostLines;
  }

  private zoomed(factor: number): Stretch {
    const { time, timeline } = this.playback;
    return this.fitted(time - factor * (time - timeline.start), factor * this.span);
  }

  private zoom(factor: number): void {
    this.look(this.zoomed(factor), this.playback.time);
  }

  private shift(share: number): void {
    const stretch = this.fitted(this.playback.timeline.start + share * this.span, this.span);
    this.look(stretch, stretch.end);
  }

  private look(stretch: Stretch, time: number): void {
    if (!this.exhibit) return;
    const shown = Object.entries(this.exhibit.drawings(stretch)).map(([name, drawing]) => {
      const figure = this.figures.get(name) ?? new Figure(name, this.signal, "card compact");
      this.figures.set(name, figure);
      return { figure, drawing };
    });
    this.stage.replaceChildren(...shown.map(({ figure }) => figure.node));
    for (const { figure, drawing } of shown) figure.show(drawing);
    this.playback.timeline = { ...stretch, stops: moments(this.timesIn(stretch)) };
    this.playback.pause(time);

    this.earlier.disabled = stretch.start <= this.exhibit.startMs;
    this.later.disabled = stretch.end >= this.lastMs;
    this.closer.disabled = this.span < 2 * shortestSpanMs;
    this.wider.disabled =
      (this.earlier.disabled && this.later.disabled) || this.isCrowded(this.zoomed(2));
    setText(this.where, `Showing ${ms(stretch.start)} to ${ms(stretch.end)}.`);
  }
}
