/**
 * An offline model that plays replies from a file, whatever it is told. It drives the real loop with no key and no
 * network. Its runs are marked synthetic.
 *
 * @module
 */
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { episodeFields } from "../events/schema.ts";
import { readJson } from "../text/files.ts";
import { parseWith } from "../text/issues.ts";
import { costOf, type Model, type Prices } from "./model.ts";

const CHARACTERS_PER_TOKEN = 4;

const label = episodeFields.shape.task_family;
const scriptSchema = z.strictObject({
  version: z.literal(1),
  model: label.default("scripted"),
  prices: z.strictObject({ input: z.number().min(0), output: z.number().min(0), currency: label }).optional(),
  /** For each task, the replies of each trial. Trials start again from the first, and the last reply repeats. */
  tasks: z.record(z.string(), z.array(z.array(z.string()).min(1)).min(1)),
});

/** Reads a script, and returns the model for each run. `given` overrides the script's name and prices. */
export async function readScript(
  path: string,
  given: { model?: string; prices?: Prices } = {},
): Promise<(taskId: string, trial: number) => Model> {
  const advice = 'A script is {"version": 1, "tasks": {"TASK_ID": [["TOOL list .", "DONE answer"]]}}.';
  const script = parseWith(scriptSchema, await readJson(path), path, advice);
  const prices = given.prices ?? script.prices;
  return (taskId, trial) => {
    if (!Object.hasOwn(script.tasks, taskId)) throw new InputError(`${path} has no task ${shown(taskId)}`, advice);
    const trials = script.tasks[taskId]!;
    const replies = trials[(trial - 1) % trials.length]!;
    return {
      name: given.model ?? script.model,
      isSynthetic: true,
      prices,
      redact: (text) => text,
      reply(messages) {
        const turn = messages.filter(({ role }) => role === "assistant").length;
        const text = replies[Math.min(turn, replies.length - 1)]!;
        const [inputTokens, outputTokens] = [tokensIn(messages.map(({ content }) => content).join("")), tokensIn(text)];
        const cost = costOf(prices, inputTokens, outputTokens);
        return Promise.resolve({ text, finish: "complete", inputTokens, outputTokens, cost });
      },
    };
  };
}

function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}
