import type { LogRecord } from "../events/records.ts";
import type { Settings } from "../events/settings.ts";
import type { Probe } from "./probe.ts";
import type { RunSteps } from "./transcripts/stored_steps.ts";

/** What an adapter is given beside the path. */
export interface AdapterContext {
  /** The user's `--set` values. They are laid over every episode; an adapter reads them only to build ids. */
  settings: Settings;
  /** The paths that the user gave. A broken file among them is an error; one found in a folder may be skipped. */
  namedPaths?: string[];
  /** Tells the user something about the import, such as a skipped file. */
  note(message: string): void;
  /** Is shown each run's steps with their text, which no record holds. `key` is that of the run's origin. */
  onTranscript?(key: string, transcript: RunSteps): void;
  /** Set when one run is read again to be shown. An adapter may then leave out all else. */
  soughtKey?: string;
}

/** Reads a source and yields records. It knows nothing of the store, writes nothing, and throws an `InputError` for bad input. */
export type Adapter = (context: AdapterContext) => AsyncIterable<LogRecord> | Iterable<LogRecord>;

/** A system whose logs `import auto` and `scan` find by their content. It is listed in `sources.ts`. */
export interface Source {
  /** Its `import` command. */
  name: string;
  /** What one of its logs is called in a message, such as "Inspect log". */
  noun: string;
  /** What to do after an import. It is said once, however many sources share it. */
  advice?: string;
  /** Set if its adapter can say why a path that was not recognised is no such log. */
  explainsFaults?: boolean;
  /** Whether a file is this system's. Say yes to one that is cut off or newer, so that the reader can name the cause. */
  recognises?(file: Probe): boolean;
  /** Whether a folder is one unit of this system's, such as a checkout. Nothing else in it is then looked at. */
  ownsFolder?(path: string): boolean;
  /** The unit that a file belongs to. It is read in place of the file, which would otherwise count beside it. */
  folderOf?(file: Probe): string | undefined;
  /** Reads all the files and folders that it recognised. */
  adapter(paths: string[]): Adapter;
}
