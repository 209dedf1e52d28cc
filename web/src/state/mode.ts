// What a link says about how its run is put before the reader. None of it changes the run.

export interface Mode {
  /** For a frame in a slide: only the main drawings and the player. */
  readonly embed?: boolean;
  /** The results stay hidden until the reader asks for them. */
  readonly hide?: boolean;
  /** The question that is put meanwhile. */
  readonly ask?: string;
}

export const longestQuestion = 500;

export function readMode(query: URLSearchParams): Mode {
  const isOn = (key: string): boolean => query.has(key) && query.get(key) !== "0";
  return {
    embed: isOn("embed"),
    hide: isOn("hide"),
    ask: (query.get("ask") ?? "").slice(0, longestQuestion),
  };
}

/** The question does not come last, where its “?” would be taken for the sentence around the link. */
export function withMode(link: string, { embed, hide, ask }: Mode): string {
  const [address = "", ...keys] = link.split("?");
  const query = new URLSearchParams(keys.join("?"));
  for (const key of ["ask", "hide", "embed"]) query.delete(key);
  if (hide && ask) query.set("ask", ask);
  if (hide) query.set("hide", "1");
  if (embed) query.set("embed", "1");
  return query.size > 0 ? `${address}?${query}` : address;
}
