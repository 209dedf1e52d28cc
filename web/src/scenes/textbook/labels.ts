// Where the labels lie on their arrows, so that none touches another.

type Point = readonly [x: number, y: number];

export interface LabelledLine {
  readonly start: Point;
  readonly end: Point;
  /** The fullest first. */
  readonly texts: readonly string[];
}

export interface Label {
  readonly text: string;
  readonly centre: Point;
  readonly slope: number;
  readonly length: number;
}

const lineHeight = 11;
const step = 6;
/** Labels further apart than this cannot touch, however long and steep. */
const bandHeight = 120;

function touch(a: Label, b: Label): boolean {
  const halfWidth = ({ length, slope }: Label): number => length / 2 / Math.hypot(1, slope);
  const from = Math.max(a.centre[0] - halfWidth(a), b.centre[0] - halfWidth(b));
  const to = Math.min(a.centre[0] + halfWidth(a), b.centre[0] + halfWidth(b));
  if (from > to) return false;
  const yAt = ({ centre, slope }: Label, x: number): number => centre[1] + slope * (x - centre[0]);
  const gaps = [from, to].map((x) => yAt(a, x) - yAt(b, x));
  return Math.min(...gaps) < lineHeight && Math.max(...gaps) > -lineHeight;
}

function* placesOn({ start, end, texts }: LabelledLine): Generator<Label> {
  const [width, height] = [end[0] - start[0], end[1] - start[1]];
  const [room, slope] = [Math.hypot(width, height), height / width];
  for (const text of texts) {
    const length = 5.6 * text.length + 5;
    const first = (width > 0 ? 0.04 : 0.1) * Math.abs(width);
    for (let along = first; along + length <= room; along += step) {
      const share = (along + length / 2) / room;
      yield { text, centre: [start[0] + share * width, start[1] + share * height], slope, length };
    }
  }
}

/** Each takes the first free place along its line, in the order given. One with none is left out. */
export function placeLabels<Line extends LabelledLine>(lines: readonly Line[]): [Line, Label][] {
  const bands = new Map<number, Label[]>();
  return lines.flatMap((line): [Line, Label][] => {
    for (const label of placesOn(line)) {
      const band = Math.floor(label.centre[1] / bandHeight);
      const isTaken = (near: number): boolean =>
        bands.get(near)?.some((other) => touch(label, other)) ?? false;
      if ([band, band - 1, band + 1].some(isTaken)) continue;
      bands.set(band, [...(bands.get(band) ?? []), label]);
      return [[line, label]];
    }
    return [];
  });
}
