/**
 * The `.traj` files of SWE-agent. They record no exit codes, and tokens only for the whole run.
 *
 * @module
 */
import { basename } from "node:path";
import { z } from "zod";
import { configHash, stableId } from "../../../events/ids.ts";
import { amount, anything, text, tokens } from "../../fields.ts";
import { parsePythonJson, valueAt } from "../../json.ts";
import { checker, documentOf } from "../../records.ts";
import type { Format } from "../transcript.ts";
import { endOf, familyOf, runFolderOf, stemOf } from "./mini_swe_agent.ts";

const checkTrajectory = checker(z.object({
  trajectory: z.array(
    z.object({ action: text, response: text, execution_time: amount, thought: anything, observation: anything }),
  ),
  history: z.array(z.object({ role: text, content: anything, is_demo: anything })).nullish(),
  info: z.object({
    exit_status: text,
    model_stats: z.object({ instance_cost: amount, tokens_sent: tokens, tokens_received: tokens, api_calls: tokens })
      .nullish(),
  }),
  replay_config: anything,
}));

/** Any other first word is that of a shell command, and may be a path. */
const OWN_TOOLS = /^(open|goto|scroll_\w+|create|edit|insert|find_file|search_\w+|str_replace_editor|submit\w*)$/;

export const sweAgent: Format = {
  command: "swe-agent",
  recognises: (file) =>
    file.hasEntry("trajectory", '\\[\\s*\\{\\s*"action"') ||
    (file.hasEntry("trajectory", "\\[") && file.hasKeys("model_stats")),

  async *read([path]) {
    const { trajectory, history, info, replay_config } = checkTrajectory(await documentOf(path!), path!);
    const config = typeof replay_config === "string" ? parsePythonJson(replay_config, path!) : replay_config;
    const [task, run] = [stemOf(path!), basename(runFolderOf(path!))];
    // Before version 1, only the name of the run's folder tells the model: MODEL__DATA__CONFIG__t-0.00__...
    const stated = valueAt(config, ["agent", "model", "name"]);
    const model = stated ?? /^(.+?)__.+__t-\d/.exec(run)?.[1];
    const [first, stats] = [trajectory[0], info.model_stats];
    const opening = first && { action: first.action, response: first.response, execution_time: first.execution_time };
    const request = history?.find(({ role, is_demo }) => role === "user" && !is_demo)?.content;
    const idOf = (name: string, folder: string | null): string =>
      stableId("swe-agent", name, configHash(opening ?? null), first?.execution_time ? null : folder);
    yield {
      // A run that never began has only its folder to tell it from another.
      episodeId: idOf(task, first ? null : run),
      formerId: idOf(stemOf(path!, basename(path!)), run),
      namedBy: stated ? undefined : model ? "convention" : "guess",
      taskFamily: familyOf(task),
      task,
      model: typeof model === "string" ? model : undefined,
      steps: trajectory.map(({ action, thought, observation }) => {
        const input = action?.trim();
        const name = input?.split(/\s/, 1)[0] ?? "";
        const call = { name: OWN_TOOLS.test(name) ? name : "bash", input, output: observation };
        return { message: thought, calls: input ? [call] : [] };
      }),
      turns: [{ request, isFinished: !!info.exit_status }],
      // The harness adds a step of its own when it ends a run.
      nSteps: stats?.api_calls || undefined,
      totals: { inputTokens: stats?.tokens_sent, outputTokens: stats?.tokens_received, costUsd: stats?.instance_cost },
      end: endOf(info.exit_status),
    };
  },
};
