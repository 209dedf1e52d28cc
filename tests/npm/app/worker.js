import { loadTaut } from "taut-sim";

self.onmessage = async ({ data }) => {
  const taut = await loadTaut();
  self.postMessage(taut.run(data).traceHash);
};
