import type { Lesson } from "./lesson";
import { blocking } from "./texts/blocking";
import { fairness, sawtooth, signals } from "./texts/congestion";
import { floor } from "./texts/floor";
import { goBackN } from "./texts/go-back-n";
import { loss } from "./texts/loss";
import { partition, suspicion } from "./texts/membership";
import { numbers } from "./texts/numbers";
import { repair } from "./texts/repair";
import { routing } from "./texts/routing";
import { rtt } from "./texts/rtt";
import { stopAndWait } from "./texts/stop-and-wait";
import { slidingWindow } from "./texts/window";

/** In teaching order. People keep links to lessons, so an id never changes. */
export const chapters: Readonly<Record<string, readonly Lesson[]>> = {
  "The textbook's protocols": [stopAndWait, goBackN, numbers],
  "Real transports": [loss, slidingWindow, rtt, floor, blocking, repair],
  Congestion: [sawtooth, fairness, signals],
  "Membership and routes": [suspicion, partition, routing],
};

export const lessons: readonly Lesson[] = Object.values(chapters).flat();
