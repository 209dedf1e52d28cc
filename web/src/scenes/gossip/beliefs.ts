import type { Belief, TraceEvent, Views } from "taut-sim";

export type Status = "running" | "paused" | "stopped" | "absent";

/** A change of belief, or of the truth. */
export type MeshEvent =
  | TraceEvent<"member" | "action" | "route">
  | { readonly type: "start" | "resume"; readonly atMs: number; readonly node: string };

/** One direction of one link. */
export interface Direction<End> {
  readonly from: End;
  readonly to: End;
}

/** The ways in which a belief can be wrong: about a running node, or `missed` about a stopped one. */
export type Mistake = "dead" | "suspect" | "unknown" | "missed";

const letters: Readonly<Record<string, Belief>> = {
  A: "alive",
  S: "suspect",
  D: "dead",
  L: "left",
};

/** Who believes what about whom, and what is true, at any moment of a run. */
export class MeshState {
  /** `beliefs[observer][subject]`, by the nodes' places in `names`. */
  beliefs: Belief[][] = [];
  status: Status[] = [];
  /** Nodes can reach each other when they are on the same side. */
  side: number[] = [];
  /** The directions that lose everything. It is a new list after each change. */
  cuts: readonly Direction<number>[] = [];
  /** Grows with every change, so that a drawing can redo only what is newer than itself. */
  version = 0;
  private counted: Record<Mistake, number> | undefined;
  private applied = 0;
  /** By sender and receiver. */
  private readonly routes = new Map<string, Map<string, readonly string[]>>();
  private readonly rowVersions: number[];
  private readonly columnVersions: number[];
  private readonly places: ReadonlyMap<string, number>;

  /** `events` may grow at its end. */
  constructor(
    readonly names: readonly string[],
    private readonly start: Views,
    private readonly events: readonly MeshEvent[],
    private readonly firstCuts: readonly Direction<string>[] = [],
  ) {
    this.places = new Map(names.map((name, place) => [name, place]));
    this.rowVersions = names.map(() => 0);
    this.columnVersions = names.map(() => 0);
    this.rewind();
  }

  place(name: string): number {
    return this.places.get(name) ?? -1;
  }

  /** Going back replays from the start. */
  seek(time: number): void {
    if (this.changedAtMs > time) this.rewind();
    for (let next = this.events[this.applied]; next && next.atMs <= time; ) {
      this.apply(next);
      next = this.events[++this.applied];
    }
  }

  get changedAtMs(): number {
    return this.events[this.applied - 1]?.atMs ?? 0;
  }

  get isSplit(): boolean {
    return this.side.some((side) => side !== 0);
  }

  /** A partition excuses nothing here: a node on the other side is still running. */
  get mistakes(): Readonly<Record<Mistake, number>> {
    if (!this.counted) {
      this.counted = { dead: 0, suspect: 0, unknown: 0, missed: 0 };
      for (const observer of this.names.keys()) {
        for (const subject of this.names.keys()) this.count(observer, subject, 1);
      }
    }
    return this.counted;
  }

  isUp(place: number): boolean {
    return this.status[place] === "running" || this.status[place] === "paused";
  }

  isCut(from: number, to: number): boolean {
    return this.cuts.some((cut) => cut.from === from && cut.to === to);
  }

  /** The relays through which one node sends to another. */
  route(from: string, to: string): readonly string[] {
    return this.routes.get(from)?.get(to) ?? [];
  }

  /** Whether what one node believes may have changed. */
  rowChangedSince(observer: number, version: number): boolean {
    return (this.rowVersions[observer] ?? 0) > version;
  }

  /** Whether what is true of one node, or believed about it, may have changed. */
  columnChangedSince(subject: number, version: number): boolean {
    return (this.columnVersions[subject] ?? 0) > version;
  }

  private count(observer: number, subject: number, weight: number): void {
    const belief = this.beliefs[observer]?.[subject] ?? "unknown";
    if (!this.counted || observer === subject || !this.isUp(observer)) return;
    if (!this.isUp(subject)) {
      if (belief === "alive" || belief === "suspect") this.counted.missed += weight;
    } else if (belief !== "alive") this.counted[belief === "left" ? "dead" : belief] += weight;
  }

  private changeAll(): void {
    this.version++;
    this.counted = undefined;
    this.rowVersions.fill(this.version);
    this.columnVersions.fill(this.version);
  }

  private rewind(): void {
    const { nodes } = this.start;
    this.applied = 0;
    this.changeAll();
    this.side = this.names.map(() => 0);
    this.cuts = [];
    this.routes.clear();
    for (const { from, to } of this.firstCuts) this.setLoss([from, to], 1);
    // No action comes before the start, so a node that is not running has yet to begin.
    this.status = this.names.map((_, place) =>
      nodes[place]?.status === "running" ? "running" : "absent",
    );
    this.beliefs = this.names.map((_, observer) =>
      this.names.map((_, subject) => letters[nodes[observer]?.view[subject] ?? ""] ?? "unknown"),
    );
  }

  private apply(event: MeshEvent): void {
    if (event.type === "member") {
      this.believe(this.place(event.node), this.place(event.about), event.state);
      return;
    }
    if (event.type === "route") {
      const own = this.routes.get(event.node) ?? new Map<string, readonly string[]>();
      this.routes.set(event.node, own.set(event.peer, event.via));
      return;
    }
    this.changeAll();
    if (event.type === "action") this.act(event);
    else this.awaken(this.place(event.node), event.type);
  }

  private believe(observer: number, subject: number, belief: Belief): void {
    const row = this.beliefs[observer];
    if (!row) return;
    this.count(observer, subject, -1);
    row[subject] = belief;
    this.count(observer, subject, 1);
    this.version++;
    this.rowVersions[observer] = this.version;
    this.columnVersions[subject] = this.version;
  }

  private awaken(place: number, how: "start" | "resume"): void {
    if (how === "resume" && this.status[place] === "paused") this.status[place] = "running";
    if (how === "start" && this.status[place] === "absent") this.startLife(place);
  }

  private startLife(place: number): void {
    this.status[place] = "running";
    this.routes.delete(this.names[place] ?? "");
    this.beliefs[place] = this.names.map((_, other) => (other === place ? "alive" : "unknown"));
  }

  /** With no ends, every link changes, and none is an exception any longer. */
  private setLoss(ends: readonly string[], loss: number): void {
    const [from, to] = ends.map((name) => this.place(name));
    if (from === undefined || to === undefined) this.cuts = [];
    else if (from >= 0 && to >= 0) {
      const others = this.cuts.filter((cut) => cut.from !== from || cut.to !== to);
      this.cuts = loss === 1 ? [...others, { from, to }] : others;
    }
  }

  private act({ action, nodes, loss, oneWay }: TraceEvent<"action">): void {
    if (action === "heal") this.side.fill(0);
    if (action === "link" && loss !== undefined) this.setLoss(nodes, loss);
    if (action === "cut" || action === "mend") {
      for (const ends of oneWay ? [nodes] : [nodes, nodes.toReversed()]) {
        this.setLoss(ends, Number(action === "cut"));
      }
    }
    const newSide = Math.max(...this.side) + 1;
    for (const place of nodes.map((name) => this.place(name)).filter((found) => found >= 0)) {
      if (action === "partition") this.side[place] = newSide;
      if (action === "pause" && this.isUp(place)) this.status[place] = "paused";
      if (action === "crash" || action === "leave") this.status[place] = "stopped";
      if (action === "restart" || action === "join") this.startLife(place);
    }
  }
}

/** A stretch of one row of the matrix that holds a single belief. */
export interface BeliefRun {
  readonly from: number;
  readonly length: number;
  readonly belief: Belief;
}

/** Rows are mostly uniform, so 40,000 cells come down to a few hundred runs. */
export function beliefRuns(state: MeshState, observer: number): BeliefRun[] {
  const runs: BeliefRun[] = [];
  if (!state.isUp(observer)) return runs;
  let from = 0;
  state.beliefs[observer]?.forEach((belief, column, row) => {
    if (row[column + 1] === belief) return;
    runs.push({ from, length: column + 1 - from, belief });
    from = column + 1;
  });
  return runs;
}
