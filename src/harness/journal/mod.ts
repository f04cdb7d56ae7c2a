/**
 * Reading the journals that `metacog run` writes, one for each run, at `OUT/runs/TASK/TRIAL/journal.jsonl`:
 * `findJournals(folder)`, then `readJournal(path)`, then `summarizeRun(records)`.
 *
 * @module
 */
export { findJournals, JOURNAL_MAGIC, type JournalContents, parseJournal, readJournal } from "./read.ts";
export * from "./records.ts";
export { currencyOf, type RunSummary, type Spending, spendingOf, type Step, stepsOf, summarizeRun } from "./summary.ts";
