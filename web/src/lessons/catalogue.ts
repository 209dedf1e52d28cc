import type { Lesson } from "./lesson";
import { blocking } from "./texts/blocking";
import { floor } from "./texts/floor";
import { loss } from "./texts/loss";
import { partition, suspicion } from "./texts/membership";
import { repair } from "./texts/repair";
import { rtt } from "./texts/rtt";
import { slidingWindow } from "./texts/window";

/** In teaching order. People keep links to them, so an id never changes. */
export const lessons: readonly Lesson[] = [
  loss,
  slidingWindow,
  rtt,
  floor,
  blocking,
  repair,
  suspicion,
  partition,
];
