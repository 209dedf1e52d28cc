import { expect, test } from "vitest";
import { placeLabels } from "../../../web/src/scenes/textbook/labels";

const texts = ["pkt 10 (m10–12)", "pkt 10"];
const line = (y, width) => ({ start: [0, y], end: [width, y + 30], texts });
const placed = (lines) => placeLabels(lines).map(([, label]) => label);

test("labels with a line of room each stay at the start of their arrows", () => {
  const [first, second] = placed([line(0, 140), line(12, 140)]);
  expect([second.text, second.centre[0]]).toStrictEqual([texts[0], first.centre[0]]);
});

test("a crowded label moves along, is shortened on a phone, and at last is left out", () => {
  const crowd = (width) => placed([0, 2, 4].map((y) => line(y, width))).map(({ text }) => text);
  expect(crowd(400)).toStrictEqual([texts[0], texts[0], texts[0]]);
  expect(crowd(140)).toStrictEqual(texts);
});

test("an ack's label keeps off a label that it would cross", () => {
  const ack = { start: [140, 10], end: [0, 40], texts: ["ack 10 and more"] };
  expect(placed([ack])).toHaveLength(1);
  expect(placed([line(0, 140), ack]).map(({ text }) => text)).toStrictEqual([texts[0]]);
});
