/**
 * The results of tau-bench and tau2-bench: an episode for each conversation.
 *
 * @module
 */
import { basename, dirname, join } from "node:path";
import type { EvalTool } from "../eval_tools/tool.ts";
import { fileAt } from "../names.ts";
import { documentOf } from "../records.ts";
import { readRuns } from "./runs.ts";
import { readSimulations } from "./simulations.ts";

export const tauBench: EvalTool = {
  name: "tau-bench",
  noun: "tau-bench result",
  recognises: (file) =>
    file.hasKeys("agent_info", "environment_info") ||
    (file.head.startsWith("[") && file.hasKeys("task_id", "reward", "traj")) ||
    (isPartOfResults(file.path) && file.hasKeys("termination_reason")),
  mainFiles: (paths) => paths.filter((path) => !isPartOfResults(path)),
  async *read(path, context) {
    const document = await documentOf(path);
    yield* Array.isArray(document) ? readRuns(path, document, context) : await readSimulations(path, document, context);
  },
};

const isPartOfResults = (path: string): boolean =>
  basename(dirname(path)) === "simulations" && !!fileAt(join(path, "../../results.json"));
