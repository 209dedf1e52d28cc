interface Timer {
  readonly dueMs: number;
  readonly order: number;
  /** Undefined once it is cancelled. */
  handler: (() => unknown) | undefined;
}

function isBefore(a: Timer, b: Timer): boolean {
  return a.dueMs < b.dueMs || (a.dueMs === b.dueMs && a.order < b.order);
}

/** The user's timers, in order of time and then of creation. A binary heap. */
export class Timers {
  readonly #heap: Timer[] = [];
  #made = 0;

  /** Gives a function that cancels the timer. */
  add(dueMs: number, handler: () => unknown): () => void {
    const timer: Timer = { dueMs, order: this.#made++, handler };
    let place = this.#heap.length;
    while (place > 0) {
      const parent = this.#heap[(place - 1) >> 1];
      if (parent === undefined || isBefore(parent, timer)) {
        break;
      }
      this.#heap[place] = parent;
      place = (place - 1) >> 1;
    }
    this.#heap[place] = timer;
    return () => {
      timer.handler = undefined;
    };
  }

  get nextDueMs(): number {
    while (this.#heap.length > 0 && this.#heap[0]?.handler === undefined) {
      this.#removeFirst();
    }
    return this.#heap[0]?.dueMs ?? Number.POSITIVE_INFINITY;
  }

  takeDue(nowMs: number): (() => unknown) | undefined {
    if (this.nextDueMs > nowMs) {
      return undefined;
    }
    const handler = this.#heap[0]?.handler;
    this.#removeFirst();
    return handler;
  }

  #removeFirst(): void {
    const last = this.#heap.pop();
    if (last === undefined || this.#heap.length === 0) {
      return;
    }
    let place = 0;
    for (;;) {
      const left = this.#heap[2 * place + 1];
      const right = this.#heap[2 * place + 2];
      const child = left && right && isBefore(right, left) ? right : left;
      if (child === undefined || isBefore(last, child)) {
        break;
      }
      this.#heap[place] = child;
      place = 2 * place + (child === left ? 1 : 2);
    }
    this.#heap[place] = last;
  }
}
