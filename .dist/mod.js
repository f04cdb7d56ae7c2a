/**
 * What an agent needs to record its decisions and to score them with a saved monitor, in Node or Deno. It loads zod
 * and nothing heavier.
 *
 * @module
 */
export { configHash, stableId } from "./events/ids.js";
export { Recorder } from "./events/recorder.js";
export { scoreEpisode } from "./monitor/score.js";
