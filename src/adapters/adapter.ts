import type { Event } from "../events/schema.ts";
import type { Settings } from "../events/settings.ts";

/** What an adapter is given beside the path. */
export interface AdapterContext {
  /** The user's `--set` values. They are laid over every episode; an adapter reads them only to build ids. */
  settings: Settings;
  /** Tells the user something about the import, such as a skipped file. */
  note(message: string): void;
}

/** Reads a source and yields events. It writes nothing, and throws an `InputError` for bad input. */
export type Adapter = (context: AdapterContext) => AsyncIterable<Event> | Iterable<Event>;
