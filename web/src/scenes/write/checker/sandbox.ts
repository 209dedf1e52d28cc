// A student's code runs in QuickJS, an interpreter compiled to WebAssembly, and never in the host's
// own engine. A bare Worker would still have fetch and IndexedDB, and no limit on its memory.

import variant from "@jitl/quickjs-singlefile-browser-release-sync";
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSRuntime,
  type QuickJSWASMModule,
  Scope,
} from "quickjs-emscripten-core";
import { limits } from "./limits";
import { prelude } from "./prelude";

export type Role = "sender" | "receiver" | "detector";

export interface GuestSetup {
  readonly role: Role;
  readonly name: string;
  readonly peers: readonly string[];
  readonly handlerNames: readonly string[];
}

/** Why the code could not go on. */
export interface Fault {
  readonly text: string;
  readonly line?: number | undefined;
}

/** Calls a handler. An array among the arguments arrives as a Uint8Array. */
export type Guest = (what: string, ...args: (string | number | number[])[]) => void;

/** Answers a request of the code's, which may be anything. */
export type Host = (request: readonly unknown[]) => number | undefined;

const fileName = "solution.js";
const pageBytes = 65_536;
const leastPages = 256;
/** How often QuickJS asks whether to go on. */
const stepsPerPoll = 10_000;
/** Small enough to run out before the host's own stack does. */
const stackBytes = 128 * 1024;
const longestRequest = 8 * limits.packetBytes;

const outOfMemory = `The code used more than ${limits.memoryBytes / 2 ** 20} MiB of memory.`;
const tooDeep = "The code called itself too deeply.";

/** QuickJS's own limit misses strings and typed arrays, so the memory itself has a maximum. */
function loadInterpreter(): Promise<QuickJSWASMModule> {
  const maximum = limits.memoryBytes / pageBytes;
  const wasmMemory = new WebAssembly.Memory({ initial: leastPages, maximum });
  return newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }));
}

/** An interpreter whose runs have all ended well. After a fault it may be broken, and is dropped. */
let spare: QuickJSWASMModule | undefined;

/** Fetches the interpreter ahead of the first run. */
export async function loadSandbox(): Promise<void> {
  spare ??= await loadInterpreter();
}

export function faultOf(message: string, stack: string): Fault {
  const line = Number(/solution\.js:(\d+)/.exec(stack)?.[1]) || undefined;
  if (/^\w*Error: (out of memory|string too long)/.test(message))
    return { text: outOfMemory, line };
  if (/^\w*Error: stack overflow/.test(message)) return { text: tooDeep, line };
  const hint = /could not load module/.test(message) ? "; nothing can be imported here" : "";
  return { text: `${message.slice(0, 300)}${hint}`, line };
}

/** The interpreter for one run. Each guest has globals of its own, so they share only the network. */
export class Sandbox {
  private readonly runtime: QuickJSRuntime;
  private readonly scope = new Scope();
  private steps = 0;
  private isStopped = false;
  private isSound = true;

  static async open(code: string, nowMs: () => number, onFault: (fault: Fault) => void) {
    const taken = spare;
    spare = undefined;
    return new Sandbox(taken ?? (await loadInterpreter()), code, nowMs, onFault);
  }

  private constructor(
    private readonly interpreter: QuickJSWASMModule,
    private readonly code: string,
    private readonly nowMs: () => number,
    private readonly onFault: (fault: Fault) => void,
  ) {
    this.runtime = this.scope.manage(interpreter.newRuntime());
    this.runtime.setMaxStackSize(stackBytes);
    this.runtime.setInterruptHandler(() => {
      this.steps += stepsPerPoll;
      return this.isStopped || this.steps > limits.steps;
    });
  }

  /** Runs the code from its top, and then its function for the role. */
  start(setup: GuestSetup, host: Host): Guest {
    let guest: Guest = () => {};
    this.guarded(() => {
      const context = this.scope.manage(this.runtime.newContext());
      const dispatch = this.prepare(context, setup, host);
      const call = (parts: readonly unknown[], extra = context.undefined): void => {
        const json = context.newString(JSON.stringify([this.nowMs(), ...parts]));
        const result = context.callFunction(dispatch, context.undefined, json, extra);
        json.dispose();
        this.take(context, result)?.dispose();
        this.runJobs(context);
      };
      call(["clock"]);
      const exported = this.take(context, this.evaluate(context, setup.role));
      this.runJobs(context);
      if (exported && !this.isStopped) call(["start"], this.scope.manage(exported));
      guest = (...parts) => this.guarded(() => call(parts));
    });
    return guest;
  }

  /** Ends the call under way, and lets no other begin. */
  stop(): void {
    this.isStopped = true;
  }

  close(): void {
    const hasGrown = this.interpreter.getWasmMemory().buffer.byteLength > leastPages * pageBytes;
    if (!this.isSound || hasGrown) return;
    try {
      this.scope.dispose();
      spare = this.interpreter;
    } catch {
      // QuickJS aborts if the code has made it leak. The run's result stands.
    }
  }

  private prepare(context: QuickJSContext, setup: GuestSetup, host: Host): QuickJSHandle {
    const keep = (handle: QuickJSHandle): QuickJSHandle => this.scope.manage(handle);
    const ask = context.newFunction("ask", (json) => {
      if (this.isStopped || context.typeof(json) !== "string") return undefined;
      const text = context.getString(json);
      const request: unknown = text.length <= longestRequest && JSON.parse(text);
      const answer = host(Array.isArray(request) ? request : []);
      return answer === undefined ? undefined : context.newNumber(answer);
    });
    const json = context.newString(JSON.stringify({ ...setup, maxPacket: limits.packetBytes }));
    const make = keep(context.evalCode(prelude, "prelude.js", { type: "global" }).unwrap());
    return keep(context.callFunction(make, context.undefined, keep(ask), keep(json)).unwrap());
  }

  /** As a script, or as a module if it is no script and looks like one. */
  private evaluate(context: QuickJSContext, role: Role) {
    const source = `${this.code}\n;globalThis.__declared = typeof ${role} === "function" && ${role};`;
    const asScript = context.evalCode(this.code, fileName, { type: "global", compileOnly: true });
    const isModule =
      asScript.error !== undefined && /(^|[;}])\s*(export|import)\b/m.test(this.code);
    if (asScript.error && !isModule) return asScript;
    asScript.dispose();
    return context.evalCode(source, fileName, { type: isModule ? "module" : "global" });
  }

  private runJobs(context: QuickJSContext): void {
    while (!this.isStopped && this.runtime.hasPendingJob()) {
      const result = this.runtime.executePendingJobs(100);
      if (result.error || this.steps > limits.steps) this.fail(context, result.error);
    }
  }

  private take(
    context: QuickJSContext,
    result: ReturnType<QuickJSContext["evalCode"]>,
  ): QuickJSHandle | undefined {
    if (!result.error && this.steps <= limits.steps) return result.value;
    this.fail(context, result.error);
    return undefined;
  }

  private fail(context: QuickJSContext, error: QuickJSHandle | undefined): void {
    const isOverBudget = this.steps > limits.steps;
    const thrown: unknown = error && context.dump(error);
    const { name, message, stack }: Record<string, unknown> = Object(thrown);
    // With no memory left for an Error, QuickJS throws null.
    const isFull = this.interpreter.getWasmMemory().buffer.byteLength > 0.8 * limits.memoryBytes;
    const said =
      message === undefined ? `It threw ${JSON.stringify(thrown)}` : `${name}: ${message}`;
    const fault = faultOf(said, String(stack));
    // An interrupt knows only the last call that was made, so its line is not exact.
    const near = fault.line === undefined ? "" : ` near line ${fault.line}`;
    const spent = `The code took over ${limits.steps / 1e6} million steps.`;
    if (isOverBudget) this.report({ text: `${spent} Is there an endless loop${near}?` });
    else this.report(isFull ? { ...fault, text: outOfMemory } : fault);
  }

  private report(fault: Fault): void {
    this.isSound = false;
    if (!this.isStopped) this.onFault(fault);
    this.stop();
  }

  /** The interpreter itself fails when the host's stack or its own memory runs out. */
  private guarded(work: () => void): void {
    if (this.isStopped) return;
    try {
      work();
    } catch (error) {
      const isDeep = /stack|recursion/i.test(String(error));
      this.report({ text: isDeep ? tooDeep : outOfMemory });
    }
  }
}
