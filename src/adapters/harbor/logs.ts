/**
 * Finds what the agent of a trial did, in whichever format it left that.
 *
 * @module
 */
import { basename, dirname, join } from "node:path";
import { statOf } from "../../text/paths.ts";
import { asLabel } from "../fields.ts";
import { isSpare, plainName, plainPath } from "../names.ts";
import { FORMATS } from "../transcripts/formats/mod.ts";
import { groupsOf, type Run, type Runs } from "../transcripts/runs.ts";
import type { Usage } from "../transcripts/steps.ts";
import { commonestModel, type Ending, type ReadContext, type Transcript } from "../transcripts/transcript.ts";
import { filesUnder } from "../walk.ts";
import { episodeLogs } from "./episode_logs.ts";

/** What a trial's result says about the run, beside its grade. */
export interface Trial extends Pick<Transcript, "episodeId" | "taskFamily" | "task" | "model" | "stepLimit"> {
  name: string;
  job?: string | null;
  agent?: string | null;
  totals: Usage;
  /** When the agent started and finished. The trial's own times include the grading. */
  times: number[];
  /** What ended the agent's run, if the harness did. */
  interruption?: Ending;
  /** Settles the model's name, given the one that the result or the transcript has. */
  settleModel?(named: string | undefined): Promise<string | undefined>;
}

/** The run of a trial whose result is in `path` and whose logs lie in `folder`. A broken transcript loses the counts, but not the trial. */
export async function trialRun(trial: Trial, path: string, folder: string | undefined, runs: Runs): Promise<Run> {
  const transcript = folder === undefined ? undefined : await runs.attempt("", () => transcriptIn(folder, runs));
  if (!transcript) runs.tally("no transcript that metacog can read, so steps, calls and any claim are unknown.");
  const known = Object.entries(trial.totals).filter(([, value]) => value);
  const named = trial.model || transcript?.model || commonestModel(transcript?.steps ?? []);
  const { episode, ...run } = runs.runOf({
    steps: [],
    nSteps: transcript ? undefined : null,
    ...transcript,
    // An earlier release may have been given the transcript alone.
    formerId: transcript?.formerId || transcript?.episodeId || undefined,
    namedBy: undefined,
    ...trial,
    model: await trial.settleModel?.(named) ?? named,
    turns: transcript?.turns?.map((turn) => ({ ...turn, isFinished: true })),
    totals: { ...transcript?.totals, ...Object.fromEntries(known) },
  }, [path, ...transcript?.includes ?? []]);
  return {
    ...run,
    episode: {
      ...episode,
      ...(episode.ending !== "done" && trial.interruption),
      refs: [{ kind: "trial", id: asLabel(trial.name) }],
      run_id: trial.job ? asLabel(trial.job) : undefined,
      route: trial.agent ? asLabel(trial.agent) : undefined,
    },
  };
}

/** Its `includes` are all the files that it was read from. */
export async function transcriptIn(folder: string, context: ReadContext): Promise<Transcript | undefined> {
  const under = (name: string): string[] => statOf(join(folder, name)) ? filesUnder(join(folder, name)) : [];
  // The log of a request holds a part of the conversation at most.
  const isRequest = (path: string): boolean => /^(debug|request)([._-]\d+)?\.json$/.test(plainName(path));
  const own = under("agent");
  const logs = (own.length ? own : under("agent-logs")).filter((path) => !isRequest(path) && !isSpare(path));
  const places = [
    () => logs.filter((path) => /^agent(-logs)?$/.test(basename(dirname(path)))),
    () => logs.filter((path) => !/^episode-\d+$/.test(basename(dirname(path)))),
    // Other artifacts are the agent's work, which may well be a list of messages.
    () => under("artifacts").filter((path) => /traj|transcript/i.test(basename(path))),
  ];
  for (const place of places) {
    const groups = groupsOf(place().filter((path) => /\.(jsonl?|traj)$/i.test(plainPath(path))), context);
    const best = FORMATS.find((format) => groups.some(([found]) => found === format));
    if (!best) continue;
    const read: [string, Transcript][] = [];
    for (const [, files] of groups.filter(([format]) => format === best)) {
      for await (const transcript of best.read(files, context)) read.push([files[0]!, transcript]);
    }
    const parts = read.flatMap(([, { includes }]) => includes ?? []);
    const whole = read.filter(([path]) => !parts.includes(path)).map(([, transcript]) => transcript);
    if (whole.length > 1) context.note("Some trials have several transcripts, of which the longest is counted.");
    const longest = whole.sort((a, b) => b.steps.length - a.steps.length)[0];
    return longest && { ...longest, includes: [...new Set([...read.map(([path]) => path), ...parts])] };
  }
  const joined = await episodeLogs(logs, context);
  return joined && { ...joined, includes: logs };
}
