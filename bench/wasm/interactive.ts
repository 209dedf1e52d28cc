// Packets per second of the interactive API, beside a scenario with the same traffic.

import { extent, median } from "d3";
import { loadTaut, type Scenario, type SimNet } from "taut-sim";

interface Case {
  readonly scenario: Scenario & { durationMs: number };
  setUp(net: SimNet): void;
}

const link = { delayMs: 15, loss: 0.05 };
const rounds = Number(process.argv[2] ?? 31);
const at = (index: number): string => `10.0.0.${index + 1}:7000`;

function pair(net: SimNet, index: number) {
  const [near, far] = [at(2 * index), at(2 * index + 1)];
  return [net.session(near, far), net.session(far, near)] as const;
}

function mesh(net: SimNet, size: number) {
  return Array.from({ length: size }, (_, index) => {
    const node = net.node(at(index), { name: `n${index + 1}` });
    node.join([at(0)]);
    return node;
  });
}

function requestReply(copies: number, bytes: number): Case {
  const workload = { type: "requestReply", bytes } as const;
  return {
    scenario: { durationMs: 1_600_000 / copies, link, flows: [{ copies, workload }] },
    setUp(net) {
      for (let copy = 0; copy < copies; copy++) {
        const [client, server] = pair(net, copy);
        server.onMessage(({ payload }) => server.send(payload));
        client.onMessage(({ payload }) => client.send(payload));
        client.send(new Uint8Array(bytes));
      }
    },
  };
}

const cases: Record<string, Case> = {
  "request-reply, 512 B, 16 pairs": requestReply(16, 512),
  "request-reply, 64 B, one pair": requestReply(1, 64),
  "stream from a timer, 1,000 a second": {
    scenario: {
      durationMs: 70_000,
      link,
      flows: [{ workload: { type: "stream", perSecond: 1000 } }],
    },
    setUp(net) {
      const [sender, receiver] = pair(net, 0);
      const payload = new Uint8Array(64);
      const beat = (): void => {
        sender.send(payload);
        sender.setTimeout(beat, 1);
      };
      receiver.onMessage(() => {});
      beat();
    },
  },
  "request-reply between nodes, as text": {
    scenario: {
      durationMs: 1_200_000,
      link,
      mesh: { nodes: 5 },
      flows: [{ from: "n1", to: "n2", workload: { type: "requestReply", startMs: 3000 } }],
    },
    setUp(net) {
      const nodes = mesh(net, 5);
      const text = "x".repeat(64);
      for (const node of nodes) node.onMessage((from) => node.send(from.name, text));
      net.setTimeout(() => nodes[0]?.send("n2", text), 3000);
    },
  },
  "64 idle nodes": {
    scenario: { durationMs: 400_000, link: { delayMs: 1 }, mesh: { nodes: 64 } },
    setUp: (net) => void mesh(net, 64),
  },
};

/** By the process's CPU time, garbage collection included. */
function millionsPerSecond(countPackets: () => number): number {
  const before = process.cpuUsage();
  const packets = countPackets();
  const { user, system } = process.cpuUsage(before);
  return packets / (user + system);
}

function interactively({ scenario, setUp }: Case): number {
  const net = taut.simNet({ link: { ...scenario.link } });
  setUp(net);
  net.advance(scenario.durationMs);
  const { datagrams } = net.stats();
  net.dispose();
  return datagrams;
}

function summary(values: number[]): string {
  const [least, most] = extent(values).map((value) => value?.toFixed(2));
  return `${median(values)?.toFixed(2)} (${least} to ${most})`;
}

const taut = await loadTaut();
console.log(`millions of packets a second of CPU, median (range) of ${rounds}`);
for (const [name, each] of Object.entries(cases)) {
  const rates = Array.from({ length: rounds }, () => ({
    scenario: millionsPerSecond(() => taut.run(each.scenario).packets),
    own: millionsPerSecond(() => interactively(each)),
  }));
  const scenario = summary(rates.map((rate) => rate.scenario));
  const own = summary(rates.map((rate) => rate.own));
  const ratio = median(rates, (rate) => rate.own / rate.scenario)?.toFixed(2);
  console.log(`${name}: scenario ${scenario}, interactive ${own}, ratio ${ratio}`);
}
