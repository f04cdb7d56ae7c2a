/**
 * What shapes a run of Inspect, and what a sample asks.
 *
 * @module
 */
import { configHash } from "../../events/ids.ts";
import { routeOf, shaping } from "../eval_tools/route.ts";
import { isObject, valueAt } from "../json.ts";
import type { Log, LoggedSample } from "./log.ts";

/** Of `eval.config`: which samples run, and how they are scheduled, scored and logged. */
const BOOKKEEPING =
  /^(limit|sample_\w+|epochs\w*|\w+_on_(error|fail)|max_\w+|sandbox_\w+|log_\w+|score_display|notification|acp_server)$/;

export function routeOfLog({ header: { eval: spec, plan }, samples }: Log): string | undefined {
  const roles = Object.entries(spec.model_roles ?? {}).filter(([role]) => !/^(grader|judge|scorer)$/.test(role));
  const asConfigured = (role: unknown): unknown =>
    isObject(role) ? { ...role, config: shaping(role.config), args: shaping(role.args) } : role;
  const name = [spec.model_args?.revision, plan?.steps.at(-1)?.solver ?? "plan"].filter(Boolean).join("/");
  return routeOf(name, {
    version: spec.task_version ?? 0,
    args: spec.task_args,
    solver: [spec.solver, spec.solver_args],
    steps: [...plan?.steps ?? [], plan?.finish].map((step) => step && [step.solver, withoutCache(step.params)]),
    generation: shaping({ ...spec.model_generate_config, ...plan?.config }),
    model: [spec.model_base_url, shaping(spec.model_args)],
    roles: Object.fromEntries(roles.map(([name, role]) => [name, [role].flat().map(asConfigured)])),
    limits: shaping(spec.config, BOOKKEEPING),
    sandbox: spec.sandbox,
    prompt: sharedPrompt(samples),
  });
}

// Any other parameter of a solver may matter, such as a tool's `timeout`.
function withoutCache(params: Record<string, unknown> | null | undefined): unknown {
  const kwargs = isObject(params?.kwargs) ? { ...params.kwargs, cache: undefined } : params?.kwargs;
  return { ...params, cache: undefined, kwargs };
}

// A solver may hold its prompt in its code, where the plan does not show it.
function sharedPrompt(samples: LoggedSample[]): string[] {
  const [first = [], ...others] = samples.flatMap(({ framing }) => (framing ? [framing] : []));
  return first.filter((part) => others.every((framing) => framing.includes(part)));
}

/** The text of a message's content. Other parts stand as their JSON. */
export function textOf(content: unknown, attachments?: unknown): string {
  if (Array.isArray(content)) return content.map((part) => textOf(part, attachments)).join("\n");
  if (isObject(content)) return textOf(content.text ?? content.content ?? content.image ?? content.type, attachments);
  const attached = /^attachment:\/\/(\w+)$/.exec(String(content))?.[1];
  return String((attached && valueAt(attachments, [attached])) ?? content ?? "");
}

/** Hashes of what a solver put around the input before the first response. Undefined if there was no response. */
export function framingOf(
  { input, attachments }: Record<string, unknown>,
  messages: { role: string; content?: unknown }[],
): string[] | undefined {
  const nOpening = messages.findIndex(({ role }) => role === "assistant");
  if (nOpening < 0) return undefined;
  const given = [input].flat().map((part) => textOf(part, attachments)).filter(Boolean);
  return messages.slice(0, nOpening)
    .map(({ content }) => given.reduce((text, part) => text.replace(part, ""), textOf(content, attachments)))
    .filter(Boolean).map(configHash);
}

/** Choices may be shuffled, and the target with them. */
export function questionOf({ input, choices, target, attachments }: Record<string, unknown>): string | undefined {
  if (input == null) return undefined;
  return configHash([textOf(input, attachments), Array.isArray(choices) ? choices.toSorted() : [target].flat()]);
}
