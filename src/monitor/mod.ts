/**
 * Makes forecasts from what was known before an outcome, and draws samples to label. `sql/` judges both.
 *
 * @module
 */
export { applyMonitor, type ApplyOptions, type ApplyResult } from "./apply.ts";
export { describeFit, sliceNames } from "./describe_fit.ts";
export { fitMonitor, type FitOptions, type FitResult, type FitSlice, needsFit } from "./fit.ts";
export { shortName } from "./inputs.ts";
export { monitorText, readMonitor, type SavedFit, type SavedMonitor, type SavedSlice } from "./monitor_file.ts";
export { type Draw, drawSample } from "./sample.ts";
