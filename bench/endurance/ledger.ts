const facts = { got: 1, delivered: 2, dropped: 4, unknown: 8 };
const anyOutcome = facts.delivered | facts.dropped | facts.unknown;
const orderedClass = 2;

type Outcome = "delivered" | "dropped" | "unknown";

/**
 * All that every process has said of every message. It outlives the processes, so it sees a
 * duplicate that goes to a later life. A broken guarantee throws.
 */
export class Ledger {
  readonly deliveriesByClass = [0, 0, 0];
  readonly outcomes = { delivered: 0, dropped: 0, unknown: 0 };

  /** The facts about each message, by its sending process and then its id. */
  readonly #messages: number[][] = [];
  readonly #lastOrdered = new Map<string, number>();

  /** Takes a line that node.cpp printed. */
  read(process: number, line: string): void {
    const delivery = /^got (\d+) (\d+) ([012]) (\d+)$/.exec(line);
    const outcome = /^(delivered|dropped|unknown) (\d+)$/.exec(line);
    if (delivery) {
      const [sender = 0, id = 0, cls = 0, channel = 0] = delivery.slice(1).map(Number);
      this.#onDelivery(sender, id, cls);
      if (cls === orderedClass) {
        this.#checkOrder(`channel ${channel} from process ${sender} to ${process}`, id);
      }
    } else if (outcome) {
      this.#onOutcome(process, Number(outcome[2]), outcome[1] as Outcome);
    } else {
      throw new Error(`process ${process} printed ${JSON.stringify(line)}`);
    }
  }

  /** Only once all output is read, since an outcome's line may overtake the delivery's. */
  checkOutcomes(): void {
    this.#messages.forEach((messages, sender) => {
      messages.forEach((known, id) => {
        if (known === facts.delivered) {
          throw new Error(`message ${id} of process ${sender} was called delivered, and was not`);
        }
        if (known === (facts.dropped | facts.got)) {
          throw new Error(`message ${id} of process ${sender} was called dropped, and arrived`);
        }
      });
    });
  }

  #onDelivery(sender: number, id: number, cls: number): void {
    if (this.#note(sender, id, facts.got) & facts.got) {
      throw new Error(`message ${id} of process ${sender} was delivered twice`);
    }
    this.deliveriesByClass[cls] = (this.deliveriesByClass[cls] ?? 0) + 1;
  }

  #checkOrder(stream: string, id: number): void {
    const last = this.#lastOrdered.get(stream) ?? 0;
    if (id < last) {
      throw new Error(`class 2 message ${id} came after ${last} on ${stream}`);
    }
    this.#lastOrdered.set(stream, id);
  }

  #onOutcome(sender: number, id: number, outcome: Outcome): void {
    if (this.#note(sender, id, facts[outcome]) & anyOutcome) {
      throw new Error(`message ${id} of process ${sender} had two outcomes`);
    }
    this.outcomes[outcome]++;
  }

  /** Gives what was known before. */
  #note(sender: number, id: number, fact: number): number {
    const messages = this.#messages[sender] ?? [];
    this.#messages[sender] = messages;
    const known = messages[id] ?? 0;
    messages[id] = known | fact;
    return known;
  }
}
