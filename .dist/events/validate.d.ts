import { type Event } from "./schema.js";
/**
 * Returns the value as an event, or throws an `InputError` that names the field.
 *
 * @param where The file and line, or whatever else locates the value.
 */
export declare function validateEvent(value: unknown, where: string): Event;
