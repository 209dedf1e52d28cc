import { interpolateArray } from "d3";

/** A place in the arena: 0 to 1 across, and 0 to 1 down. */
export type Place = readonly [x: number, y: number];

const sampleMs = 10;
const loopMs = 4000;

/** A figure of eight. Rounds last a whole number of its loops, so that one joins the next. */
export function demoPlace(time: number): Place {
  const angle = (2 * Math.PI * time) / loopMs;
  return [0.5 + 0.4 * Math.sin(angle), 0.5 + 0.3 * Math.sin(2 * angle)];
}

/**
 * Where the cursor was at each moment of a round: the user's hand where it was recorded, and the
 * demo path elsewhere. A message carries its moment's place, so the path never changes the run.
 */
export class CursorPath {
  private readonly samples = new Map<number, Place>();

  at(time: number): Place {
    return this.samples.get(Math.floor(time / sampleMs)) ?? demoPlace(time);
  }

  /** Notes that the hand moved straight to `place` between two moments. */
  record(from: number, to: number, place: Place): void {
    const [first, last] = [Math.floor(from / sampleMs), Math.floor(to / sampleMs)];
    const between = interpolateArray([...(this.samples.get(first) ?? place)], [...place]);
    for (let sample = first + 1; sample < last; sample++) {
      const [x = 0, y = 0] = between((sample - first) / (last - first));
      this.samples.set(sample, [x, y]);
    }
    this.samples.set(last, place);
  }

  /** The places from one moment to another, both included. */
  between(from: number, to: number): Place[] {
    const places: Place[] = [];
    for (let time = from; time < to; time += sampleMs) places.push(this.at(time));
    return [...places, this.at(to)];
  }

  clear(): void {
    this.samples.clear();
  }
}
