/**
 * The evaluations and attributes that the user named. No other is stored, since any of them may be a grade.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import { asNumber } from "../fields.ts";
import type { Attributes, Entry } from "./envelopes.ts";

export interface Picked {
  name: string;
  value: unknown;
  /** An evaluation's word for its score, which has no fixed scale. */
  label?: unknown;
  where: string;
  time: number;
  traceId?: string;
  responseId?: unknown;
}

export class Picks {
  readonly #picked: Picked[] = [];
  readonly #evaluations = new Set<string>();
  readonly #traceOfResponse = new Map<unknown, string | undefined>();

  constructor(private readonly names: string[]) {}

  add({ attributes, resource, traceId, spanId, end }: Entry, where: string): void {
    const responseId = attributes["gen_ai.response.id"];
    if (responseId && spanId && this.names.length && !attributes["gen_ai.evaluation.name"]) {
      // A cache or a self-hosted server may give many responses one id, which then names no trace.
      const isShared = this.#traceOfResponse.has(responseId) && this.#traceOfResponse.get(responseId) !== traceId;
      this.#traceOfResponse.set(responseId, isShared ? undefined : traceId);
    }
    const evaluations = evaluationsIn(attributes);
    for (const name of evaluations.keys()) this.#evaluations.add(name);
    for (const name of this.names) {
      const [value, label] = evaluations.get(name) ?? [attributes[name] ?? resource[name]];
      if ((value ?? label) != null) this.#picked.push({ name, value, label, where, time: end, traceId, responseId });
    }
  }

  /** The latest value in each trace. An evaluation that names a response belongs to the trace of that response. */
  byTrace(option: string, name: string | undefined, note: (message: string) => void): Map<string, Picked> {
    const picked = this.#picked.filter((pick) => pick.name === name).sort((a, b) => a.time - b.time);
    if (name !== undefined && !picked.length) {
      throw new InputError(`${option} ${shown(name)} names no evaluation or attribute in these files`, this.advice());
    }
    const linked = Map.groupBy(picked, ({ responseId, traceId }) => this.#traceOfResponse.get(responseId) ?? traceId);
    const lost = linked.get(undefined)?.length;
    if (lost) note(`Left out, as they name no trace, nor a response in these files: ${lost} of ${shown(name)}.`);
    return new Map([...linked].flatMap(([id, inTrace]) => (id ? [[id, inTrace.at(-1)!] as const] : [])));
  }

  advice(): string {
    const names = [...this.#evaluations].sort().slice(0, 20).map(shown).join(", ");
    return names && `The files hold the evaluations ${names}. Choose with --outcome NAME and --confidence NAME; ` +
        "a model's opinion is no outcome.";
  }
}

/** The score and label of each evaluation: GenAI has one in an event, and OpenInference numbers them on a span. */
function evaluationsIn(attributes: Attributes): Map<string, [unknown, unknown]> {
  const found = new Map<string, [unknown, unknown]>();
  const add = (name: string, score: string, label: string): unknown =>
    typeof attributes[name] === "string" && found.set(attributes[name], [attributes[score], attributes[label]]);
  add("gen_ai.evaluation.name", "gen_ai.evaluation.score.value", "gen_ai.evaluation.score.label");
  for (const key in attributes) {
    const at = key.endsWith("tion.name") && /^(trace\.)?(evaluation|annotation)s\.\d+\.\2\./.exec(key)?.[0];
    if (at) add(key, `${at}score`, `${at}label`);
  }
  return found;
}

const SUCCESS = /^(1|true|yes|success|correct|pass(ed)?)$/i;
const FAILURE = /^(0|false|no|failure|incorrect|fail(ed)?)$/i;

export function outcomeOf({ name, value, label, where }: Picked): "success" | "failure" | "mixed" | undefined {
  for (const word of [label, asNumber(value) ?? value].map((part) => `${part}`.trim())) {
    if (SUCCESS.test(word)) return "success";
    if (FAILURE.test(word)) return "failure";
  }
  const score = asNumber(value) ?? NaN;
  if (score > 0 && score < 1) return "mixed";
  if (/^(unknown|pending|)$/i.test(`${value ?? label}`)) return undefined;
  throw new InputError(
    `${where}: ${shown(name)} must be 0 or 1, true or false, or pass or fail, found ${shown(value ?? label)}`,
    "For another scale, make a table of trace ids and results, and use `import outcomes`.",
  );
}

export function confidenceOf({ name, value, label, where }: Picked, scale: number): number {
  const confidence = (asNumber(value) ?? NaN) / scale;
  if (confidence >= 0 && confidence <= 1) return confidence;
  throw new InputError(
    `${where}: ${shown(name)} must be a number between 0 and ${scale}, found ${shown(value ?? label)}`,
    "--scale gives the value that stands for certainty, such as 100.",
  );
}
