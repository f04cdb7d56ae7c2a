/**
 * Checks the lines of a long log on two threads, since parsing them is most of an ingest.
 *
 * @module
 */
import { type Attempt, attemptLines, checkLines, type LineGroup, type SpoolText } from "./spool_lines.ts";

/** A shorter log is done before a second thread has started. */
const GROUPS_ALONE = 16;
const GROUPS_AHEAD = 8;
/** The worker always has its next group at hand; this thread takes the others. */
const WORKER_BACKLOG = 3;

/** The groups' events, in order. */
export async function* checkLineGroups(groups: AsyncIterable<LineGroup>): AsyncGenerator<SpoolText> {
  const ahead: (Attempt | Promise<Attempt>)[] = [];
  const backlog: PromiseWithResolvers<Attempt>[] = [];
  const next = async (): Promise<SpoolText> => {
    const result = await ahead.shift()!;
    return "lines" in result ? checkLines(result) : result;
  };
  let worker: Worker | undefined;
  let count = 0;
  try {
    for await (const group of groups) {
      if (++count <= GROUPS_ALONE) yield checkLines(group);
      else if (backlog.length >= WORKER_BACKLOG) ahead.push(attemptLines(group));
      else {
        worker ??= new Worker(new URL("./line_worker.ts", import.meta.url), { type: "module" });
        worker.onmessage = ({ data }: MessageEvent<Attempt>): void => backlog.shift()!.resolve(data);
        backlog.push(Promise.withResolvers());
        ahead.push(backlog.at(-1)!.promise);
        worker.postMessage(group);
      }
      if (ahead.length > GROUPS_AHEAD) yield await next();
    }
    while (ahead.length) yield await next();
  } finally {
    worker?.terminate();
  }
}
