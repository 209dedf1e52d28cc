import { readdirSync, readFileSync } from "node:fs";

export interface Sample {
  memoryKib: number;
  descriptors: number;
  /** Messages delivered to the process so far. */
  deliveries: number;
}

/** How one process fared after the warm-up. */
export interface Trend {
  earlyKib: number;
  lateKib: number;
  peakKib: number;
  fewestDescriptors: number;
  mostDescriptors: number;
  lateDeliveries: number;
}

/**
 * The heap keeps its high-water mark. That takes some 90 s to level off, and a rare burst still
 * raises it by a few pages.
 */
function allowedGrowthKib(seconds: number): number {
  return seconds < 300 ? 512 : 128;
}

/** Pages of files are left out: the kernel may drop them at any time, which would hide growth. */
export function sampleOf(pid: number, deliveries: number): Sample {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return {
    memoryKib: Number(/^RssAnon:\s*(\d+)/m.exec(status)?.[1]),
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
    deliveries,
  };
}

function medianMemory(samples: Sample[]): number {
  const sorted = samples.map((sample) => sample.memoryKib).sort((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}

/** The first third is the warm-up. Early and late are the first and last quarters of the rest. */
export function trendOf(samples: Sample[]): Trend {
  const warm = samples.slice(Math.floor(samples.length / 3));
  const quarter = Math.ceil(warm.length / 4);
  const late = warm.slice(-quarter);
  const descriptors = warm.map((sample) => sample.descriptors);
  return {
    earlyKib: medianMemory(warm.slice(0, quarter)),
    lateKib: medianMemory(late),
    peakKib: Math.max(...warm.map((sample) => sample.memoryKib)),
    fewestDescriptors: Math.min(...descriptors),
    mostDescriptors: Math.max(...descriptors),
    lateDeliveries: (late.at(-1)?.deliveries ?? 0) - (late[0]?.deliveries ?? 0),
  };
}

export function faultOf(trend: Trend, seconds: number): string | undefined {
  const growth = trend.lateKib - trend.earlyKib;
  if (!(growth <= allowedGrowthKib(seconds))) {
    return `its memory grew by ${growth} KiB, and ${allowedGrowthKib(seconds)} are allowed`;
  }
  if (trend.mostDescriptors !== trend.fewestDescriptors) {
    return "its count of descriptors changed";
  }
  return trend.lateDeliveries > 0 ? undefined : "it had stopped receiving messages";
}
