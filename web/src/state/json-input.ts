import { reasonOf } from "../ui/errors";

/** The most text that a link or a file may hold. */
export const maxInputBytes = 1024 * 1024;
export const tooLarge = "it is larger than 1 MiB";
export const damaged = "it is cut short or altered";

type JsonObject = Record<string, unknown>;

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads one JSON object, and stops as soon as the stream has given more than the limit. */
export async function readJsonObject(stream: ReadableStream<Uint8Array>): Promise<JsonObject> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > maxInputBytes) output.error(new RangeError("over the limit"));
      else output.enqueue(chunk);
    },
  });
  const text = await new Response(stream.pipeThrough(limit)).text().catch(() => {
    throw new Error(size > maxInputBytes ? tooLarge : damaged);
  });
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`it is not JSON (${reasonOf(error)})`, { cause: error });
  }
  if (!isObject(value)) throw new Error("it does not hold a JSON object");
  return value;
}
