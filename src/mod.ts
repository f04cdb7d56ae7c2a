/**
 * What a TypeScript agent needs to record its decisions. It loads zod and nothing heavier.
 *
 * @module
 */
export { configHash, type IdPart, stableId } from "./events/ids.ts";
export { type EpisodeFields, Recorder, type RecorderOptions } from "./events/recorder.ts";
export type { Control, Episode, Event, KnowledgeBoundary, Outcome, Ref, Signal } from "./events/schema.ts";
