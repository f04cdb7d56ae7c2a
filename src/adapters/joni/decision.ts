import { canonicalJson, sha256 } from "../../events/ids.ts";
import type { Result } from "../../events/records.ts";
import type { Episode, Signal } from "../../events/schema.ts";

/** One of Joni's decisions, before it is placed in a run. */
export interface Decision {
  /** Identifies the decision within its run, by content and never by position. */
  key: string;
  /** Only what stood at the decision, so that every later snapshot gives the same. */
  episode: Omit<Episode, "type" | "episode_id" | "run_id">;
  results: Result[];
  /** The prediction rests on other entries, which a capped log may have lost since an earlier import. */
  restsOnOtherEntries?: boolean;
  /** The export shows that a success, if one was stored from it, is not certain. */
  doubtsSuccess?: boolean;
}

export function keyOf(...parts: unknown[]): string {
  return sha256(canonicalJson(parts)).slice(0, 24);
}

/** A name from an open set, such as a model. Anything that could be prose becomes a hash. */
export function asLabel(name: string): string {
  return /^[a-z0-9][\w.:/@+-]{0,79}$/i.test(name) ? name : `hash-${sha256(name).slice(0, 12)}`;
}

/** Features from values by name. A text value becomes `name:value` = 1; an absent or empty one is left out. */
export function features(
  source: string,
  values: Record<string, number | boolean | string | null | undefined>,
): Signal[] {
  return Object.entries(values).flatMap(([name, value]): Signal[] => {
    if (value == null || value === "") return [];
    return typeof value === "string"
      ? [{ source, name: `${name}:${asLabel(value)}`, value: 1, kind: "feature" }]
      : [{ source, name, value: Number(value), kind: "feature" }];
  });
}
