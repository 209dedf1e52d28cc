import { expectString } from "../arguments.js";
import { unwrap } from "../boundary.js";
import { expectPayload } from "./messages.js";
import type { NativeSocket } from "./native.js";
import { type Life, type Process, wrapProcess } from "./process.js";
import type { Party, Payload, Place } from "./types.js";

/** Bare datagrams, as UDP has them: the link may lose, repeat, reorder and damage them. */
export interface Socket extends Process {
  /** Sends at once, or on thawing. A `label` stands for the payload in the trace. */
  send(to: Place, payload: Payload, options?: { label?: string | undefined }): void;
  /** Until there is a handler, datagrams wait. */
  onMessage(handler: (from: Party, message: { payload: Uint8Array }) => void): void;
}

const maxDatagramBytes = 65_507;

function expectLabel(options: { label?: string | undefined } | undefined): string | undefined {
  if (options === undefined) {
    return undefined;
  }
  if (typeof options !== "object" || Object.keys(options).some((key) => key !== "label")) {
    throw new TypeError("options: a socket has no options but label");
  }
  return options.label === undefined ? undefined : expectString(options.label, "options.label");
}

export function wrapSocket(life: Life<NativeSocket>): Socket {
  const { handle, around } = life;
  const { clock, addresses, recorder } = around;
  const transmit = (to: number, bytes: Uint8Array, label: string | undefined): void => {
    recorder?.labelWith(label);
    unwrap(handle.get().send(to, bytes));
  };
  return wrapProcess<Omit<Socket, keyof Process>>(life, {
    send(to, payload, options) {
      handle.get();
      clock.expectNoRule("send");
      const label = expectLabel(options);
      const { index } = addresses.site(to);
      const bytes = expectPayload(payload);
      if (bytes.length > maxDatagramBytes) {
        throw new RangeError(`payload: a datagram holds at most ${maxDatagramBytes} bytes`);
      }
      if (life.isFrozen) {
        const copy = new Uint8Array(bytes);
        life.afterThaw(() => transmit(index, copy, label));
      } else {
        transmit(index, bytes, label);
      }
    },
    onMessage(handler) {
      const guarded = life.guard("onMessage", handler);
      handle
        .get()
        .onMessage((payload, _, from) => guarded(addresses.siteAt(from).party, { payload }));
    },
  });
}
