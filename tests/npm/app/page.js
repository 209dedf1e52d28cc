import { loadTaut } from "taut-sim";
import scenario from "./scenario.json";

loadTaut().then((taut) => {
  document.querySelector("#page").textContent = taut.run(scenario).traceHash;
});

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
worker.onmessage = ({ data }) => {
  document.querySelector("#worker").textContent = data;
};
worker.postMessage(scenario);
