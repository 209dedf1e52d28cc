/**
 * Runs in the sandbox before the student's code, and gives it `net`, timers, a clock and `console`.
 * That code can tamper with all of this, so the host trusts nothing that comes through `ask`.
 * Its checks exist only to give a mistake a line number.
 */
export const prelude = String.raw`(function (ask, setupJson) {
  "use strict";
  const { role, name, peers, maxPacket, handlerNames } = JSON.parse(setupJson);
  const request = (...parts) => ask(JSON.stringify(parts));
  const timers = new Map();
  let nowMs = 0;
  let lastTimer = 0;
  let handlers;

  function bytesOf(value, call) {
    if (!(value instanceof Uint8Array) && !Array.isArray(value)) {
      throw new TypeError(call + " takes a Uint8Array or an array of bytes, not " + show(value));
    }
    if (value.length > maxPacket) {
      throw new RangeError(call + " takes at most " + maxPacket + " bytes, not " + value.length);
    }
    const bytes = Array.from(value);
    if (Array.isArray(value)) {
      const place = bytes.findIndex((byte) => typeof byte !== "number" || byte !== (byte & 255));
      if (place >= 0) {
        const hint = typeof bytes[place] === "object" ? "; spread it with ..." : "";
        const found = "item " + place + " is " + show(bytes[place]) + hint;
        throw new RangeError(call + " takes whole numbers from 0 to 255, but " + found);
      }
    }
    return bytes;
  }

  function show(value) {
    if (value instanceof Uint8Array) return "[" + value.join(", ") + "]";
    if (value instanceof Map || value instanceof Set) return show([...value]);
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value !== "object" || value instanceof Error) return String(value);
    try {
      return JSON.stringify(value, (_, part) => (part instanceof Uint8Array ? [...part] : part));
    } catch {
      return String(value);
    }
  }

  function peer(other, call) {
    if (peers.includes(other)) return other;
    throw new TypeError(call + " takes one of net.peers first, not " + show(other));
  }

  function watch(result) {
    if (!(result instanceof Promise)) return;
    result.catch((error) => request("threw", String(error), String(error?.stack)));
  }

  const starter = (repeats) => (handler, ms = 0, ...args) => {
    if (typeof handler !== "function") throw new TypeError("a timer takes a function first");
    if (!Number.isFinite(ms)) throw new TypeError("a timer takes milliseconds, not " + show(ms));
    timers.set(++lastTimer, { run: () => handler(...args), repeatMs: repeats && Math.max(ms, 1) });
    request("setTimer", lastTimer, Math.max(ms, repeats ? 1 : 0));
    return lastTimer;
  };
  const stop = (id) => void (timers.delete(id) && request("stopTimer", id));
  const log = (...values) => {
    const text = values.map((value) => (typeof value === "string" ? value : show(value))).join(" ");
    request("print", text.slice(0, 300));
  };
  const labelOf = (label) => (label === undefined ? "" : String(label).slice(0, 40));

  const RealDate = Date;
  Object.assign(globalThis, {
    setTimeout: starter(false),
    setInterval: starter(true),
    clearTimeout: stop,
    clearInterval: stop,
    console: { log, info: log, warn: log, error: log, debug: log },
    performance: { now: () => nowMs },
    Date: class extends RealDate {
      constructor(...args) {
        super(...(args.length > 0 ? args : [nowMs]));
      }
      static now() {
        return Math.floor(nowMs);
      }
    },
    module: { exports: {} },
    require(what) {
      throw new Error("there are no modules here, so " + show(what) + " cannot be loaded");
    },
  });
  globalThis.exports = globalThis.module.exports;
  Math.random = () => request("random");

  const send = (to, packet, label) =>
    void request("send", to, bytesOf(packet, "net.send"), labelOf(label));
  const sendOn = (packet, label) => send(peers[0], packet, label);
  const net = {
    sender: { send: sendOn },
    receiver: {
      send: sendOn,
      deliver: (message) => void request("deliver", bytesOf(message, "net.deliver")),
    },
    detector: {
      name,
      peers: [...peers],
      send: (to, packet, label) => send(peer(to, "net.send"), packet, label),
      dead: (other) => void request("believe", peer(other, "net.dead"), false),
      alive: (other) => void request("believe", peer(other, "net.alive"), true),
    },
  }[role];

  function start(exported) {
    const places = [exported, exported?.default, globalThis.module?.exports];
    const makers = [globalThis.__declared, ...places.map((place) => place?.[role])];
    if (role === "detector") makers.push(exported?.default, globalThis.module?.exports);
    const make = makers.find((each) => typeof each === "function");
    if (!make) throw new Error("there is no function called " + role);
    handlers = /^class\b/.test(String(make)) ? new make(net) : make(net);
    const missing = handlerNames.find((each) => typeof handlers?.[each] !== "function");
    if (missing) throw new Error(role + "(net) must return an object with a method " + missing);
  }

  function fire(id) {
    const timer = timers.get(id);
    if (timer?.repeatMs) request("setTimer", id, timer.repeatMs);
    else timers.delete(id);
    return timer?.run();
  }

  return (json, exported) => {
    const [atMs, what, ...args] = JSON.parse(json);
    nowMs = atMs;
    if (what === "start") start(exported);
    else if (what === "timer") watch(fire(args[0]));
    else if (what !== "clock") {
      watch(handlers[what](...args.map((arg) => (Array.isArray(arg) ? new Uint8Array(arg) : arg))));
    }
  };
})`;
