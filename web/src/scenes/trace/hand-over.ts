// Any scene's “Open scenario” takes a trace as well, and leaves it here for #/trace.

let waiting: File | undefined;

/** Gives whether the file was a trace. */
export async function handOverTrace(file: File): Promise<boolean> {
  const start = (await file.slice(0, 200).text()).replaceAll("\0", "");
  if (!/"format"\s*:\s*"taut-trace"/.test(start)) return false;
  waiting = file;
  location.hash = "#/trace";
  return true;
}

export function takeTrace(): File | undefined {
  const file = waiting;
  waiting = undefined;
  return file;
}
