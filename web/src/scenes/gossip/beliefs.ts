import type { Belief, TraceEvent, Views } from "taut-sim";

export type Status = "running" | "paused" | "stopped" | "absent";

/** A change of belief, or of the truth. The trace has no event for the end of a pause. */
export type MeshEvent =
  | TraceEvent<"member" | "action">
  | { readonly type: "resume"; readonly atMs: number; readonly node: string };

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
  /** Grows with every change, so that a drawing can redo only what is newer than itself. */
  version = 0;
  private applied = 0;
  private readonly rowVersions: number[];
  private readonly columnVersions: number[];
  private readonly places: ReadonlyMap<string, number>;

  constructor(
    readonly names: readonly string[],
    private readonly start: Views,
    private readonly events: readonly MeshEvent[],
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
    if ((this.events[this.applied - 1]?.atMs ?? 0) > time) this.rewind();
    for (let next = this.events[this.applied]; next && next.atMs <= time; ) {
      this.apply(next);
      next = this.events[++this.applied];
    }
  }

  isUp(place: number): boolean {
    return this.status[place] === "running" || this.status[place] === "paused";
  }

  /** Whether what one node believes may have changed. */
  rowChangedSince(observer: number, version: number): boolean {
    return (this.rowVersions[observer] ?? 0) > version;
  }

  /** Whether what is true of one node, or believed about it, may have changed. */
  columnChangedSince(subject: number, version: number): boolean {
    return (this.columnVersions[subject] ?? 0) > version;
  }

  private changeAll(): void {
    this.version++;
    this.rowVersions.fill(this.version);
    this.columnVersions.fill(this.version);
  }

  private rewind(): void {
    const { nodes } = this.start;
    this.applied = 0;
    this.changeAll();
    this.side = this.names.map(() => 0);
    this.status = this.names.map((_, place) => nodes[place]?.status ?? "absent");
    this.beliefs = this.names.map((_, observer) =>
      this.names.map((_, subject) => letters[nodes[observer]?.view[subject] ?? ""] ?? "unknown"),
    );
  }

  private apply(event: MeshEvent): void {
    if (event.type === "member") {
      this.believe(this.place(event.node), this.place(event.about), event.state);
      return;
    }
    this.changeAll();
    if (event.type === "action") this.act(event);
    else this.resume(this.place(event.node));
  }

  private believe(observer: number, subject: number, belief: Belief): void {
    const row = this.beliefs[observer];
    if (!row) return;
    row[subject] = belief;
    this.version++;
    this.rowVersions[observer] = this.version;
    this.columnVersions[subject] = this.version;
  }

  private resume(place: number): void {
    if (this.status[place] === "paused") this.status[place] = "running";
  }

  private act({ action, nodes }: TraceEvent<"action">): void {
    if (action === "heal") this.side.fill(0);
    const sides = Math.max(...this.side) + 1;
    for (const place of nodes.map((name) => this.place(name)).filter((found) => found >= 0)) {
      // Partitions add up: each side that is cut in two keeps its halves apart from all others.
      if (action === "partition") this.side[place] = (this.side[place] ?? 0) + sides;
      if (action === "pause" && this.isUp(place)) this.status[place] = "paused";
      if (action === "crash" || action === "leave") this.status[place] = "stopped";
      if (action === "restart" || action === "join") {
        this.status[place] = "running";
        this.beliefs[place] = this.names.map((_, other) => (other === place ? "alive" : "unknown"));
      }
    }
  }
}

const gravity: readonly Belief[] = ["unknown", "alive", "suspect", "left", "dead"];

/** The gravest belief that its own side of the mesh, or anyone if it is alone, has about a node. */
export function reputation(state: MeshState, subject: number): Belief {
  let [near, anywhere] = [-1, 0];
  state.beliefs.forEach((row, observer) => {
    if (observer === subject || !state.isUp(observer)) return;
    const grade = gravity.indexOf(row[subject] ?? "unknown");
    anywhere = Math.max(anywhere, grade);
    if (state.side[observer] === state.side[subject]) near = Math.max(near, grade);
  });
  return gravity[near < 0 ? anywhere : near] ?? "unknown";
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
