/** The most text that a link may hold. */
const maxInputBytes = 1024 * 1024;

type JsonObject = Record<string, unknown>;

function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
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
    throw new Error(
      size > maxInputBytes ? "it is larger than 1 MiB" : "it is cut short or altered",
    );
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
