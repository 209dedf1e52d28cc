import { reasonOf } from "../ui/errors";
import { type Calls, calls } from "./calls";

export type Request = { id: number; name: keyof Calls; args: unknown[] };
export type Reply = { id: number; value: unknown } | { id: number; error: string };

addEventListener("message", async ({ data: { id, name, args } }: MessageEvent<Request>) => {
  try {
    postMessage({ id, value: await Reflect.apply(calls[name], calls, args) } satisfies Reply);
  } catch (error) {
    postMessage({ id, error: reasonOf(error) } satisfies Reply);
  }
});
