/**
 * What the imports of all eval tools share: files and folders, the user's options, and the closing notes.
 *
 * @module
 */
import { InputError } from "../../errors.ts";
import type { Adapter, Source } from "../adapter.ts";
import { filesUnder } from "../walk.ts";
import { UnusableFile } from "./documents.ts";
import { Reconciler } from "./reconcile.ts";
import { Remarks } from "./remarks.ts";
import { Stated } from "./stated.ts";
import type { EvalOptions, EvalTool, ReadContext, Sample } from "./tool.ts";

export type { EvalOptions, EvalTool } from "./tool.ts";

/** Whole files are held until they reach this many samples, and are then compared with the store together. */
const SAMPLES_AT_ONCE = 100_000;

/** A tool as `import auto` knows it. */
export function evalSource(name: string, tool: EvalTool): Source {
  return { name, recognises: tool.recognises, adapter: (paths) => evalAdapter(tool, paths) };
}

/** The adapter for files of a tool, and for all of its files under folders. */
export function evalAdapter(
  tool: EvalTool,
  paths: string | string[],
  options: EvalOptions = {},
): Adapter {
  return async function* (adapterContext) {
    const { settings, note, namedPaths = [paths].flat() } = adapterContext;
    const [stated, remarks] = [new Stated(options), new Remarks()];
    const reconciler = new Reconciler(adapterContext, remarks);
    const context = { options, settings, note, tally: remarks.tally };

    let held: Sample[] = [];
    for (const path of [paths].flat()) {
      const isFolder = await Deno.stat(path).then(({ isDirectory }) => isDirectory, () => false);
      const nBefore = remarks.nSamples;
      for (const file of isFolder ? filesUnder(path).filter(tool.isCandidate) : [path]) {
        // A sample with a version must wait, since a later file may hold a newer one.
        if (held.length >= SAMPLES_AT_ONCE && held.every(({ version }) => version === undefined)) {
          yield* reconciler.eventsOf(held);
          held = [];
        }
        for await (const sample of samplesIn(file, tool, context, !namedPaths.includes(file))) {
          remarks.nSamples++;
          held.push(stated.applyTo(sample, context));
        }
      }
      if (remarks.nSamples === nBefore && namedPaths.includes(path)) {
        throw new InputError(`${path} holds no ${tool.fileKind}`, "Check the path and the command.");
      }
    }
    stated.finish(note);
    yield* reconciler.eventsOf(held);
    for (const message of [...reconciler.summaries.notes(), ...remarks.notes()]) note(message);
  };
}

async function* samplesIn(
  file: string,
  tool: EvalTool,
  context: ReadContext,
  maySkip: boolean,
): AsyncGenerator<Sample> {
  try {
    let isEmpty = true;
    for await (const sample of tool.read(file, context)) {
      isEmpty = false;
      yield sample;
    }
    if (isEmpty) throw new UnusableFile(`${file} holds no samples`, "Run the tool with sample logs on.");
  } catch (error) {
    if (!maySkip || !(error instanceof UnusableFile)) throw error;
    context.note(`Skipped: ${error.message}.`);
  }
}
