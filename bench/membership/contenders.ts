/** What an agent has come to believe about another, by number. */
export interface Belief {
  subject: number;
  alive: boolean;
}

export interface Contender {
  name: string;
  command(agent: number, introducer: number): string[];
  /** Reads one line of an agent's output. */
  parse(line: string): Belief | undefined;
}

/**
 * Serf's LAN profile needs a failed probe (1 s) and a suspicion (4.8 s at 16 members) to declare a
 * death. taut needs two failed probes (0.48 s) and this.
 */
export const matchedSuspicionSeconds = 5.4;

function address(agent: number): string {
  return `127.0.0.1:${7000 + agent}`;
}

const serf: Contender = {
  name: "serf",
  command: (agent, introducer) => [
    "serf",
    "agent",
    "-profile=lan",
    `-node=node-${agent}`,
    `-bind=${address(agent)}`,
    `-rpc-addr=${address(1000 + agent)}`,
    ...(agent === introducer ? [] : [`-retry-join=${address(introducer)}`, "-retry-interval=1s"]),
  ],
  parse(line) {
    const match = /serf: EventMember(Join|Failed): node-(\d+)/.exec(line);
    return match ? { subject: Number(match[2]), alive: match[1] === "Join" } : undefined;
  },
};

function taut(name: string, program: string, ...flags: string[]): Contender {
  return {
    name,
    command: (agent, introducer) => [
      program,
      "node",
      "--json",
      `--name=node-${agent}`,
      `--bind=${address(agent)}`,
      `--join=${address(introducer)}`,
      ...flags,
    ],
    parse(line) {
      const event: { event: string; name: string; state: string } = JSON.parse(line);
      return event.event === "member"
        ? { subject: Number(event.name.slice("node-".length)), alive: event.state !== "dead" }
        : undefined;
    },
  };
}

export function contenders(program: string): Contender[] {
  const matched = `--suspicion-timeout=${matchedSuspicionSeconds}`;
  return [serf, taut("taut", program), taut("taut-matched", program, matched)];
}
