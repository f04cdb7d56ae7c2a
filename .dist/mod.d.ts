/**
 * What an agent needs to record its decisions and to score them with a saved monitor, in Node or Deno. It loads zod
 * and nothing heavier.
 *
 * @module
 */
export { configHash, type IdPart, stableId } from "./events/ids.js";
export { type EpisodeFields, Recorder, type RecorderOptions } from "./events/recorder.js";
export type { Control, Episode, Event, KnowledgeBoundary, Outcome, Ref, Signal, SignalEvent } from "./events/schema.js";
export { type Monitor, type MonitorScore, type ScoredEpisode, scoreEpisode } from "./monitor/score.js";
