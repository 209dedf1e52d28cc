import { describe, expect, test } from "vitest";
import { benchmarkResults, model, readCases } from "./tools/kernel";

const cases = readCases(benchmarkResults).filter(
  (one) => one.workload === "request-reply" && one.delayMs === 15 && one.fadeMs === 0,
);

describe.runIf(process.platform === "linux" && cases.length > 0).each([0.01, 0.05, 0.1, 0.2])(
  "at a loss of %f the model's p99 is within 25% of the kernel's",
  (loss) => {
    const measured = (transport) => cases.find((c) => c.loss === loss && c.transport === transport);
    const error = (modelled, kernelMs) => Math.abs(modelled.p99Ms / kernelMs - 1);

    test("stock", () => {
      expect(error(model(measured("tcp")), measured("tcp").kernel.p99Ms)).toBeLessThan(0.25);
    });

    test("tuned, against the better of CUBIC and BBR", () => {
      const [cubic, bbr] = [measured("tcp-tuned-cubic"), measured("tcp-tuned-bbr")];
      const best = Math.min(cubic.kernel.p99Ms, bbr.kernel.p99Ms);
      expect(error(model(cubic), best)).toBeLessThan(0.25);
    });
  },
);
