// The rules for what a file of the core may include.

/** The folders of core/src. Each may include itself, those before it, and the public headers. */
export const layers: readonly string[] = [
  "base",
  "wire",
  "crypto",
  "path",
  "repair",
  "lanes",
  "connection",
  "swim",
  "routing",
  "node",
  "services",
  "sim",
];

/** Each file's text, by the name that includes it: `lanes/outbox.h` or `taut/node.h`. */
export type Sources = ReadonlyMap<string, string>;

function includesOf(text: string): string[] {
  return [...text.matchAll(/^\s*#\s*include\s*["<]([^">]+)[">]/gm)].flatMap(
    (line) => line[1] ?? [],
  );
}

/** The public headers come before every layer. Undefined for any other folder. */
function rankOf(name: string): number | undefined {
  const rank = ["taut", ...layers].indexOf(name.split("/")[0] ?? "");
  return rank < 0 ? undefined : rank;
}

function wrongWays(sources: Sources): string[] {
  return [...sources].flatMap(([name, text]) => {
    const rank = rankOf(name);
    if (rank === undefined) {
      return [`${name} is in no layer`];
    }
    return includesOf(text).flatMap((included) => {
      if (included.includes("..")) {
        return [`${name} includes ${included}, which must be named from core/src`];
      }
      const isBelow = (rankOf(included) ?? 0) > rank;
      return isBelow ? [`${name} includes ${included}, of a later layer`] : [];
    });
  });
}

function circles(sources: Sources): string[] {
  const found: string[] = [];
  const finished = new Set<string>();
  const visit = (name: string, trail: string[]): void => {
    if (trail.includes(name)) {
      found.push(`a circle: ${[...trail.slice(trail.indexOf(name)), name].join(" includes ")}`);
    } else if (!finished.has(name)) {
      for (const included of includesOf(sources.get(name) ?? "")) {
        visit(included, [...trail, name]);
      }
      finished.add(name);
    }
  };
  for (const name of sources.keys()) {
    visit(name, []);
  }
  return found;
}

/** One line for each broken rule. */
export function checkIncludes(sources: Sources): string[] {
  return [...wrongWays(sources), ...circles(sources)];
}
