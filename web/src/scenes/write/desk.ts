import { showNotice } from "../../shell/notice";
import { box, button, element, note, setText } from "../../ui/dom";
import { download } from "../../ui/download";
import { reasonOf } from "../../ui/errors";
import { fileButton } from "../../ui/file-button";
import type { ExerciseId } from "./checker/exercise";
import { maxFileBytes, readSource, tooLong } from "./checker/source";
import { loadDraft, saveDraft, watchDraft } from "./drafts";
import type { Editor, EditorHooks } from "./editor";
import { briefs } from "./texts";

export interface DeskHooks extends EditorHooks {
  /** Runs the code that came in a link. */
  onRun(): void;
  link(): Promise<string>;
}

const saved = "Your draft is kept in this browser.";
const unsaved = "This browser refuses to keep your draft: download it before you leave.";

/** The code: the editor, the draft, files and links. Code from a link never touches the draft unasked. */
export class Desk {
  readonly node: HTMLElement;
  private readonly frame = box("editor");
  private readonly status = element("p", { class: "note", role: "status" });
  private readonly banner: HTMLElement;
  private readonly ownTools: HTMLButtonElement[];
  private editor: Editor | undefined;
  private isBorrowed = false;

  constructor(
    private readonly exercise: ExerciseId,
    private readonly hooks: DeskHooks,
    private readonly signal: AbortSignal,
  ) {
    this.banner = box(
      "row borrowed",
      element("p", {}, "This code came in a link, and runs only when you ask. Your draft is safe."),
      button("Run it", hooks.onRun),
      button("Replace my draft with it", () => this.adopt()),
      element("a", { class: "button", href: briefs[exercise].path }, "Back to my draft"),
    );
    this.banner.hidden = true;
    const [open, input] = fileButton("Open file", ".js,.mjs,.cjs,.txt", (file) => this.open(file));
    const restart = button("Start over", () => this.replace(briefs[exercise].starter));
    this.ownTools = [open, restart];
    const tools = box(
      "row",
      button("Download", () => download(`${exercise}.js`, "text/javascript", this.code)),
      open,
      input,
      button("Copy link", () => this.copyLink().catch(refuseLink)),
      restart,
      this.status,
    );
    const keys = note("Ctrl+Enter checks. Ctrl+] and Ctrl+[ indent, and Tab leaves the editor.");
    keys.classList.add("keys");
    this.node = box("card stack desk-card", this.banner, this.frame, tools, keys);
  }

  get code(): string {
    return this.editor?.code ?? "";
  }

  /** Loads the editor, with the draft or with code from a link. */
  async furnish(linked: string | undefined): Promise<void> {
    const { Editor } = await import("./editor");
    if (this.signal.aborted) return;
    const draft = loadDraft(this.exercise) ?? briefs[this.exercise].starter;
    const hooks = { onCheck: this.hooks.onCheck, onEdit: (code: string) => this.onEdit(code) };
    this.editor = new Editor(this.frame, draft, hooks, this.signal);
    watchDraft(this.exercise, (code) => this.isBorrowed || this.follow(code), this.signal);
    if (linked === undefined) return;
    this.setBorrowed(true);
    this.editor.replace(linked);
  }

  markError(...error: Parameters<Editor["markError"]>): void {
    this.editor?.markError(...error);
  }

  goTo(line: number): void {
    this.editor?.goTo(line);
  }

  private onEdit(code: string): void {
    if (this.isBorrowed) return;
    setText(this.status, saveDraft(this.exercise, code) ? saved : unsaved);
    this.hooks.onEdit(code);
  }

  /** An event may be older than the store by now, and following it would write it back. */
  private follow(code: string): void {
    if (code !== this.code && code === loadDraft(this.exercise)) this.editor?.replace(code);
  }

  private setBorrowed(isBorrowed: boolean): void {
    this.isBorrowed = isBorrowed;
    this.banner.hidden = !isBorrowed;
    this.editor?.lock(isBorrowed);
    for (const tool of this.ownTools) tool.disabled = isBorrowed;
  }

  private adopt(): void {
    this.setBorrowed(false);
    history.replaceState(null, "", briefs[this.exercise].path);
    this.onEdit(this.code);
    this.offerUndo();
  }

  private replace(code: string): void {
    this.editor?.replace(code);
    this.offerUndo();
  }

  private offerUndo(): void {
    this.editor?.goTo(1);
    this.status.append(" Ctrl+Z brings back what was there.");
  }

  private async open(file: File): Promise<void> {
    if (file.size > maxFileBytes) throw new Error(tooLong);
    this.replace(readSource(new Uint8Array(await file.arrayBuffer())));
  }

  private async copyLink(): Promise<void> {
    const link = this.hooks.link().then((hash) => new URL(hash, location.href).href);
    try {
      // Safari lets a click write to the clipboard only at once, or with a promise.
      const text = link.then((href) => new Blob([href], { type: "text/plain" }));
      text.catch(() => undefined);
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
      setText(this.status, "Link copied. It holds your code.");
    } catch {
      const anchor = element("a", { href: await link }, "this link");
      this.status.replaceChildren("The browser refused to copy. Copy the address of ", anchor, ".");
    }
  }
}

function refuseLink(error: unknown): void {
  showNotice(`This code cannot go in a link: ${reasonOf(error)}`);
}
