/**
 * The results of tau-bench and tau2-bench: an episode for each conversation.
 *
 * @module
 */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Source } from "../adapter.ts";
import { readDocument } from "../eval_tools/documents.ts";
import { evalSource } from "../eval_tools/mod.ts";
import type { EvalTool } from "../eval_tools/tool.ts";
import { readRuns } from "./runs.ts";
import { readSimulations } from "./simulations.ts";

/** The reader for one import. */
export function tauBench(): EvalTool {
  return {
    fileKind: "tau-bench result",
    isCandidate: (path) => /\.json$/i.test(path) && !isPartOfResults(path),
    recognises: (file) =>
      file.hasKeys("agent_info", "environment_info") ||
      (file.head.startsWith("[") && file.hasKeys("task_id", "reward", "traj")),
    async *read(path, context) {
      const document = await readDocument(path, "tau-bench");
      yield* Array.isArray(document)
        ? readRuns(path, document, context)
        : await readSimulations(path, document, context);
    },
  };
}

export const tauBenchSource: Source = evalSource("tau-bench", tauBench());

const isPartOfResults = (path: string): boolean =>
  basename(dirname(path)) === "simulations" && existsSync(join(path, "../../results.json"));
