// Every control that opens a file takes a trace or a recording, and leaves it here for its section.

export const fileTypes = ".json,.jsonl,application/json";

let waiting: File | undefined;

/** Gives whether the file was for a section other than `here`. */
export async function handOver(file: File, here?: "trace" | "recording"): Promise<boolean> {
  const start = (await file.slice(0, 200).text()).replaceAll("\0", "");
  const section = /"format"\s*:\s*"taut-(trace|recording)"/.exec(start)?.[1];
  if (section === undefined || section === here) return false;
  waiting = file;
  location.hash = `#/${section}`;
  return true;
}

export function takeFile(): File | undefined {
  const file = waiting;
  waiting = undefined;
  return file;
}
