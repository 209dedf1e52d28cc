import type { Scenario } from "taut-sim";
import latencyCsv from "../../../../bench/results/latency.csv?raw";
import { Figure } from "../../charts/figure";
import { type Plot, plotDrawing } from "../../charts/plot";
import type { Job } from "../batch";
import { measurementsFor } from "./measured";
import {
  delayPlot,
  floorLatencyPlot,
  floorWastePlot,
  type OpenP99,
  p99Plot,
  wirePlot,
} from "./plots";
import {
  delayTrials,
  floorTrials,
  lossTrials,
  type Outcome,
  spikyLink,
  type Trial,
} from "./sweeps";

type Chart = readonly [Figure, (outcomes: readonly Outcome[]) => Plot];

/** Jobs that redraw some charts as each trial comes in. */
function jobsFor(trials: readonly Trial[], ...charts: readonly Chart[]): Job[] {
  const outcomes: Outcome[] = [];
  const redraw = (): void => {
    for (const [figure, plot] of charts) figure.show(plotDrawing(plot(outcomes)));
  };
  redraw();
  return trials.map((trial) => ({
    scenario: trial.scenario,
    onReport(report) {
      outcomes.push({ ...trial, report });
      redraw();
    },
  }));
}

export interface SweepCharts {
  readonly nodes: readonly HTMLElement[];
  jobs(scenario: Scenario): Job[];
}

export function sweepCharts(signal: AbortSignal, open: OpenP99): SweepCharts {
  const p99 = new Figure("p99-by-loss", signal);
  const wire = new Figure("wire-by-loss", signal);
  const delay = new Figure("p99-by-delay", signal);
  const floorLatency = new Figure("p99-by-floor", signal);
  const floorWaste = new Figure("resends-by-floor", signal);
  return {
    nodes: [p99, wire, delay, floorLatency, floorWaste].map(({ node }) => node),
    jobs(scenario) {
      const measured = measurementsFor(latencyCsv, scenario);
      return [
        ...jobsFor(
          lossTrials(scenario),
          [p99, (outcomes) => p99Plot(outcomes, measured, open)],
          [wire, (outcomes) => wirePlot(outcomes, measured)],
        ),
        ...jobsFor(delayTrials(scenario), [delay, (outcomes) => delayPlot(outcomes, open)]),
        ...jobsFor(floorTrials(scenario, spikyLink.loss), [
          floorLatency,
          (outcomes) => floorLatencyPlot(outcomes, open),
        ]),
        ...jobsFor(floorTrials(scenario, 0), [floorWaste, floorWastePlot]),
      ];
    },
  };
}
