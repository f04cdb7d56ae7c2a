import type { Event } from "../events/schema.ts";
import type { Settings } from "../events/settings.ts";
import type { Probe } from "./probe.ts";

/** What an adapter is given beside the path. */
export interface AdapterContext {
  /** The user's `--set` values. They are laid over every episode; an adapter reads them only to build ids. */
  settings: Settings;
  /** The paths that the user gave. A broken file among them is an error; one found in a folder may be skipped. */
  namedPaths?: string[];
  /** Tells the user something about the import, such as a skipped file. */
  note(message: string): void;
  /** Called for a run that was read but yields no event, because the store holds a fuller copy. */
  onOutdated?(): void;
  /** Queries the store as it was before this import. Absent where there is none. */
  query?<Row>(sql: string, values?: string[]): Promise<Row[]>;
}

/** Reads a source and yields events. It writes nothing, and throws an `InputError` for bad input. */
export type Adapter = (context: AdapterContext) => AsyncIterable<Event> | Iterable<Event>;

/** A system whose logs `import auto` and `scan` find by their content. It is listed in `sources.ts`. */
export interface Source {
  /** Its `import` command. */
  name: string;
  /** Whether a file is this system's. Say yes to one that is cut off or newer, so that the reader can name the cause. */
  recognises?(file: Probe): boolean;
  /** Whether a folder is one unit of this system's, such as a checkout. Nothing else in it is then looked at. */
  ownsFolder?(path: string): boolean;
  /** Reads all the files and folders that it recognised, with default options. */
  adapter(paths: string[]): Adapter;
}
