// Reads how much memory the page and its Worker hold, each after a garbage collection.

import type { CDPSession, Page } from "@playwright/test";

type Send = (method: "HeapProfiler.collectGarbage" | "Runtime.getHeapUsage") => Promise<unknown>;

export interface MemoryReading {
  readonly pageHeap: number;
  readonly workerHeap: number;
  readonly wasmReserved: number;
  readonly wasmUsed: number;
  readonly nodes: number;
  readonly listeners: number;
}

async function heapBytes(send: Send): Promise<number> {
  await send("HeapProfiler.collectGarbage");
  const usage = await send("Runtime.getHeapUsage");
  const { usedSize, backingStorageSize } = usage as Record<string, number>;
  return usedSize + backingStorageSize;
}

/** Playwright has no session for a Worker, so commands reach it through the page's. */
function sendToWorker(session: CDPSession, sessionId: string, method: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const onMessage = ({ message }: { message: string }): void => {
      const { id, result, error } = JSON.parse(message);
      if (id === undefined) return;
      session.off("Target.receivedMessageFromTarget", onMessage);
      if (error) reject(new Error(error.message));
      else resolve(result);
    };
    session.on("Target.receivedMessageFromTarget", onMessage);
    const message = JSON.stringify({ id: 1, method });
    session.send("Target.sendMessageToTarget", { sessionId, message }).catch(reject);
  });
}

async function workerHeapBytes(session: CDPSession): Promise<number> {
  const { targetInfos } = await session.send("Target.getTargets");
  const workers = targetInfos.filter(({ type }) => type === "worker");
  if (workers.length !== 1) throw new Error(`the page has ${workers.length} Workers, not one`);
  const { sessionId } = await session.send("Target.attachToTarget", {
    targetId: workers[0].targetId,
  });
  const bytes = await heapBytes((method) => sendToWorker(session, sessionId, method));
  await session.send("Target.detachFromTarget", { sessionId });
  return bytes;
}

const rememberWorker = `
  Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      window.simulator = this;
    }
  };`;

const askForWasmMemory = `new Promise((resolve) => {
  simulator.onmessage = ({ data }) => data.id === -1 && resolve(data.value);
  simulator.postMessage({ id: -1, name: "memory", args: [] });
})`;

/** Call this before the page is loaded. */
export async function memoryGauge(page: Page): Promise<() => Promise<MemoryReading>> {
  await page.addInitScript(rememberWorker);
  const session = await page.context().newCDPSession(page);
  return async () => {
    const wasm = await page.evaluate<Record<string, number>>(askForWasmMemory);
    const pageHeap = await heapBytes((method) => session.send(method));
    const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
    return {
      pageHeap,
      workerHeap: await workerHeapBytes(session),
      wasmReserved: wasm.reservedBytes,
      wasmUsed: wasm.usedBytes,
      nodes,
      listeners: jsEventListeners,
    };
  };
}
