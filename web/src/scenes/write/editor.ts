import { isolateHistory } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Line, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup } from "codemirror";

export interface EditorHooks {
  onEdit(code: string): void;
  onCheck(): void;
}

/** By the page's own colours, so that it follows the theme. */
const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--ink)", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "2px solid var(--taut)" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5" },
  ".cm-cursor, .cm-dropCursor": { borderLeftColor: "var(--ink)" },
  ".cm-gutters": { background: "var(--sunken)", color: "var(--muted)", border: "0" },
  ".cm-activeLine, .cm-activeLineGutter": {
    background: "color-mix(in srgb, var(--ink) 5%, transparent)",
  },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: "var(--alive)" },
  ".cm-tooltip, .cm-panels, .cm-foldPlaceholder, .cm-button, .cm-textfield": {
    background: "var(--sunken)",
    color: "var(--ink)",
    borderColor: "var(--line-strong)",
  },
});

/** CodeMirror. Tab is left to the browser, so that the keyboard is never trapped. */
export class Editor {
  private readonly view: EditorView;
  private readonly locking = new Compartment();

  constructor(parent: HTMLElement, code: string, hooks: EditorHooks, signal: AbortSignal) {
    const check = (): boolean => {
      hooks.onCheck();
      return true;
    };
    this.view = new EditorView({
      parent,
      doc: code,
      extensions: [
        Prec.highest(keymap.of([{ key: "Mod-Enter", run: check }])),
        basicSetup,
        javascript(),
        syntaxHighlighting(classHighlighter),
        theme,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Code", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged }) => docChanged && hooks.onEdit(this.code)),
        this.locking.of([]),
      ],
    });
    signal.addEventListener("abort", () => this.view.destroy());
  }

  get code(): string {
    return this.view.state.doc.toString();
  }

  /** As one step that can be undone. */
  replace(code: string): void {
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: code },
      annotations: isolateHistory.of("full"),
    });
    this.markError(undefined);
  }

  lock(isLocked: boolean): void {
    this.view.dispatch({ effects: this.locking.reconfigure(EditorState.readOnly.of(isLocked)) });
  }

  markError(error: { line?: number | undefined; text: string } | undefined): void {
    const line = error?.line === undefined ? undefined : this.line(error.line);
    const marks = line && error ? [{ from: line.from, to: line.to, message: error.text }] : [];
    const diagnostics = marks.map((mark) => ({ ...mark, severity: "error" as const }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(line: number): void {
    this.view.dispatch({ selection: { anchor: this.line(line).from }, scrollIntoView: true });
    this.view.focus();
  }

  private line(number: number): Line {
    const { doc } = this.view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }
}
