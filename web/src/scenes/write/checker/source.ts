// A solution's text, from a file as an editor saved it.

import { decodeText } from "../../../state/text-file";
import { limits } from "./limits";

/** UTF-16 takes two bytes for a letter. */
export const maxFileBytes = 2 * limits.codeBytes + 2;
export const tooLong = `it is longer than ${limits.codeBytes / 1000} kB`;

const notCode: readonly (readonly [RegExp, string])[] = [
  [/^\s*$/, "it is empty"],
  [/^\{\\rtf/, "it is rich text; save it as plain text"],
  [/^%PDF/, "it is a PDF; hand in the code as plain text"],
  [
    /^PK\p{Cc}{2}/u,
    "it is a zip archive or an office document; unpack it, or save it as plain text",
  ],
  [/^\s*<(!doctype|html)/i, "it is a web page; hand in the code alone"],
  [/\0/, "it is not text"],
];

export function expectShort(code: string): string {
  if (code.length > limits.codeBytes) throw new Error(tooLong);
  return code;
}

/** Throws the reason if the file cannot be code. */
export function readSource(bytes: Uint8Array): string {
  const text = decodeText(bytes).replace(/\r\n?/g, "\n");
  const [, reason] = notCode.find(([pattern]) => pattern.test(text)) ?? [];
  if (reason) throw new Error(reason);
  return expectShort(text);
}
