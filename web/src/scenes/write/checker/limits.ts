/** What one run of a student's code may use. All but `patienceMs` are the same on every machine. */
export const limits = {
  codeBytes: 100_000,
  /** Loop turns and calls. */
  steps: 20_000_000,
  memoryBytes: 64 * 2 ** 20,
  packetBytes: 1200,
  timers: 100_000,
  printedLines: 500,
  /** Real time. It catches what a step cannot count, such as one very long built-in call. */
  patienceMs: 15_000,
} as const;
