/**
 * Which rows are the same test, and which are the same system.
 *
 * @module
 */
import { configHash } from "../../events/ids.ts";
import { routeOf, shaping, withoutBlanks } from "../eval_tools/route.ts";
import { isObject, valueAt } from "../json.ts";
import type { Output, Row } from "./output.ts";

/** The `task_id` and `trial` of each row. Each repeat has a `testIdx` of its own, so that cannot tell. */
export function tasksOf({ rows, repeat }: Output): Map<Row, { task_id: string; trial: number }> {
  const tasks = new Map<Row, { task_id: string; trial: number }>();
  const definitions = new Map(rows.map((row) => [row, definitionOf(row)]));
  for (const alike of Map.groupBy(rows, (row) => `${definitions.get(row)} ${row.promptIdx}`).values()) {
    // Tests that read the same may still differ, as the turns of a conversation do.
    const tests = Map.groupBy(alike, (row, index) => {
      const times = Number(row.testCase.options?.repeat ?? repeat);
      return row.repeatGroupId ?? (times >= 1 ? Math.floor(index / times) : row.prompt?.raw);
    });
    for (const [position, repeats] of [...tests.values()].entries()) {
      const task_id = `${definitions.get(alike[0]!)}${position ? `-${position + 1}` : ""}`;
      for (const [trial, row] of repeats.entries()) tasks.set(row, { task_id, trial });
    }
  }
  return tasks;
}

function definitionOf({ testCase: { vars, assert, options, ...rest } }: Row): string {
  const asked = [
    Object.fromEntries(Object.entries(vars ?? {}).filter(([name]) => !name.startsWith("__"))),
    assert ?? [],
  ];
  // The grader, the schedule and the columns under which a test runs do not make it another.
  const more = withoutBlanks({
    ...shaping(rest, /^(providers|prompts)$/) as object,
    options: shaping(options, /^(provider|rubricPrompt|repeat|runSerially|bustCache)$/),
  });
  return configHash(more === undefined ? asked : [...asked, more]);
}

/** The route of each `promptIdx`, which is one prompt under one provider. */
export function routesOf({ rows, prompts, providers, isLines, evalId }: Output): Map<number, string | undefined> {
  const columns = [...Map.groupBy(rows, ({ promptIdx }) => promptIdx)].sort(([a], [b]) => a - b).map(([, [row]]) =>
    row!
  );
  const routes = new Map<number, string | undefined>();
  const timesSeen = new Map<string, number>();
  for (const { promptIdx, promptId, prompt, provider } of columns) {
    const name = [`prompt-${promptId.slice(0, 8)}`, provider.label].filter(Boolean).join("/");
    const times = (timesSeen.get(`${provider.id} ${name}`) ?? 0) + 1;
    timesSeen.set(`${provider.id} ${name}`, times);
    const own = providers.filter((entry) => declares(entry, provider));
    // A script names itself, so its entry is among those that match no column.
    const unmatched = providers.filter((entry) => !columns.some((column) => declares(entry, column.provider)));
    routes.set(
      promptIdx,
      routeOf(times > 1 ? `${name}/${times}` : name, {
        // A promptId is only the hash of a label, which stays when the text is edited.
        prompt: [prompts[promptIdx]?.raw, shaping(prompt?.config)],
        provider: (own.length ? [own[times - 1] ?? own[0]] : unmatched).map(settingsOf),
        given: shaping(provider.config),
        address: isAddress(provider.id) ? provider.id : undefined,
        run: isLines ? evalId : undefined,
      }),
    );
  }
  return routes;
}

/** The id of an HTTP, file or script provider is an address or a command, which may hold a secret. */
export const isAddress = (id: string): boolean => /:\/\/|^exec:/.test(id);

// An entry is an id, an object with one, or an object under one.
function asEntry(entry: unknown): Record<string, unknown> {
  if (!isObject(entry)) return { id: entry };
  const [id, inner] = Object.entries(entry)[0] ?? [];
  return "id" in entry || !isObject(inner) ? entry : { id, ...inner };
}

function declares(entry: unknown, provider: Row["provider"]): boolean {
  const { id, label } = asEntry(entry);
  return label ? label === provider.label : id === provider.id && !provider.label;
}

function settingsOf(entry: unknown): unknown {
  const { id, config, ...rest } = asEntry(entry);
  const settings = { ...shaping(config) as object, headers: shaping(valueAt(config, ["headers"])) };
  return [isAddress(String(id)) ? id : undefined, settings, shaping(rest, /^(label|prompts)$/)];
}
