import type { Event } from "./schema.js";
/** The event on one line of JSON Lines, or an `InputError` that starts with `where`. */
export declare function parseEventLine(text: string, where: string): Event;
