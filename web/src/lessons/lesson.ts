import type { Scenario } from "taut-sim";
import type { Stage } from "../scenes/scene";
import type { Simulator } from "../sim/simulator";
import type { View } from "../state/permalink";
import type { Loader, Run } from "../state/replay";

/** What a run showed: which option came true, and why, with the run's own figures. */
export interface Conclusion {
  readonly answer: number;
  readonly text: string;
}

/** The scene whose drawings a step borrows. */
export interface Apparatus<Loaded extends Run> {
  readonly scene: string;
  readonly speed: number;
  readonly load: Loader<Loaded>;
  stage(signal: AbortSignal): Stage<Loaded>;
}

interface Question {
  readonly situation: string;
  readonly question: string;
  readonly options: readonly string[];
  readonly scenario: Scenario;
  readonly view?: View;
}

export interface Experiment {
  readonly run: Run;
  readonly conclusion: Conclusion;
  draw(host: HTMLElement, signal: AbortSignal): (time: number) => void;
}

/** Predict, run, explain. */
export interface Step extends Question {
  readonly scene: string;
  readonly speed: number;
  perform(simulator: Simulator, scenario: Scenario): Promise<Experiment>;
}

export interface Lesson {
  readonly id: string;
  readonly title: string;
  readonly summary: string;
  readonly steps: readonly Step[];
}

export function step<Loaded extends Run>(
  apparatus: Apparatus<Loaded>,
  { conclude, ...question }: Question & { conclude(run: Loaded): Conclusion },
): Step {
  return {
    ...question,
    scene: apparatus.scene,
    speed: apparatus.speed,
    async perform(simulator, source) {
      const scenario = await simulator.call("validate", source);
      const run = await apparatus.load(simulator, {
        scenario,
        view: { span: scenario.durationMs ?? 0, ...question.view },
      });
      return {
        run,
        conclusion: conclude(run),
        draw(host, signal) {
          const stage = apparatus.stage(signal);
          host.replaceChildren(stage.node);
          stage.show(run);
          return (time) => stage.seek(time);
        },
      };
    },
  };
}

/** The option that a figure falls into, given the ascending bounds between the options. */
export function bucket(value: number, ...bounds: readonly number[]): number {
  return bounds.filter((bound) => value >= bound).length;
}
