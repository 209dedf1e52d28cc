/** By nearest rank, as in the simulator's reports. `sorted` is in ascending order. */
export function percentile(sorted: readonly number[], quantile: number): number | undefined {
  return sorted[Math.max(0, Math.ceil(quantile * sorted.length - 1e-9) - 1)];
}
