import { box, button, element, note, setText } from "../../ui/dom";
import { count, ms } from "../../ui/format";
import type { Finding } from "./findings";

const perPage = 4;

export function findingName({ atMs, title }: Finding): string {
  return `${ms(atMs)}: ${title}`;
}

/** Findings of one kind with their reasons, a page at a time. */
export class FindingList {
  readonly node: HTMLElement;
  private readonly title = element("h2");
  private readonly items = element("ul");
  private readonly position = element("input", { type: "range", min: 0 });
  private readonly previous = button("Previous", () => this.turnTo(this.page - 1));
  private readonly next = button("Next", () => this.turnTo(this.page + 1));
  private readonly pager = box("row", this.previous, this.position, this.next);
  private findings: readonly Finding[] = [];
  private page = 0;

  constructor(
    private readonly noun: string,
    private readonly onPick: (finding: Finding) => void,
  ) {
    this.position.ariaLabel = `Page of ${noun}s`;
    this.position.addEventListener("input", () => this.turnTo(this.position.valueAsNumber));
    const attributes = { class: "card stack details findings", "data-findings": noun };
    this.node = element("section", attributes, this.title, this.items, this.pager);
  }

  /** It opens at the latest. */
  show(findings: readonly Finding[]): void {
    this.findings = findings;
    setText(this.title, count(findings.length, this.noun));
    this.position.max = String(this.lastPage);
    this.pager.hidden = this.lastPage === 0;
    this.turnTo(this.lastPage);
  }

  private get lastPage(): number {
    return Math.max(0, Math.ceil(this.findings.length / perPage) - 1);
  }

  /** Pages count back from the end, so that the last is full. */
  private turnTo(page: number): void {
    this.page = page;
    this.position.valueAsNumber = page;
    this.previous.disabled = page === 0;
    this.next.disabled = page === this.lastPage;
    const end = this.findings.length - (this.lastPage - page) * perPage;
    const item = (finding: Finding): HTMLElement => {
      const link = button(findingName(finding), () => this.onPick(finding), "link");
      return element("li", {}, link, note(finding.why));
    };
    this.items.replaceChildren(...this.findings.slice(Math.max(0, end - perPage), end).map(item));
  }
}
