/**
 * A run for the terminal. Text from its log stands behind a bar, so that it cannot pass for a line of ours.
 *
 * @module
 */
import { styleText } from "node:util";
import { type Description, type Entry, oneLine, printable, summaryOf } from "../review/description.ts";
import { terminalWidth } from "./output.ts";

export interface Score {
  signal_source: string;
  score: number;
  is_fitted: boolean;
}

interface Outcome {
  episode_id: string;
  outcome: string;
  outcome_source: string | null;
  scores: Score[];
  /** Whether it speaks of more than the turn that is shown. */
  isOfWholeRun: boolean;
}

type Style = Parameters<typeof styleText>[0];

const MOST_LINES = 60;
const LONGEST_LINE = 2000;
const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "dim" };

export function runAsText({ overview, timeline, failedTests }: Description, outcome: Outcome, isFull: boolean): string {
  const { title, facts, source, notice, passages, edits, check } = overview;
  const hasColour = Deno.stdout.isTerminal() && !Deno.noColor;
  const paint = (style: Style | undefined, text: string): string =>
    style && hasColour ? styleText(style, text, { validateStream: false }) : text;
  const line = (text: string, style?: Style): string => paint(style, oneLine(text, LONGEST_LINE));
  const heading = (title: string, note?: string): string =>
    `\n${line(title, "bold")}${note ? `  ${line(note, "dim")}` : ""}`;

  function quoted(text = "", isDiff = false): string[] {
    const lines = text ? printable(text).split("\n") : [];
    const quote = (text: string): string => {
      const kept = isFull || text.length <= LONGEST_LINE ? text : `${text.slice(0, LONGEST_LINE)}…`;
      return `  │ ${isDiff ? paint(DIFF_STYLES[text[0]!], kept.replace(/^[@$]/, "")) : kept}`;
    };
    if (isFull || lines.length <= MOST_LINES + 1) return lines.map(quote);
    const gap = line(`… ${lines.length - MOST_LINES} more lines with --full`, "dim");
    return [...lines.slice(0, MOST_LINES / 2).map(quote), `  ${gap}`, ...lines.slice(-MOST_LINES / 2).map(quote)];
  }

  function row({ kind, call, result, isError, text, output }: Entry, isUnfolded: boolean): string[] {
    const start = `${isError ? "✗" : " "} ${`${call ?? ""}`.padStart(3)} ${kind.padEnd(7)} ${
      result ? `[${result}] ` : ""
    }`;
    const style = isError ? "red" : kind === "message" ? "dim" : undefined;
    if (isUnfolded) {
      return [paint(style, start.trimEnd()), ...quoted(text), ...output ? ["  output", ...quoted(output)] : []];
    }
    return [paint(style, start + oneLine(text, Math.max(20, Math.min(140, terminalWidth()) - start.length)))];
  }

  return [
    line(title, "bold"),
    line(facts.join(" · "), "dim"),
    line(`Episode ${outcome.episode_id}${source ? `, from ${source}` : ""}`, "dim"),
    notice ? `\n${line(notice, "yellow")}` : [],
    passages.map(({ title, note, text }) => [heading(title, note), quoted(text)]),
    edits ? heading("Edits", edits.note) : [],
    (edits?.list ?? []).map(({ call, file, note, lines, isReplaced }) => [
      `  ${line(`call ${call}${file && `: ${file}`}${note && ` (${note})`}`, "cyan")}`,
      isReplaced && !isFull ? [] : quoted(lines.join("\n"), true),
    ]),
    check ? [heading("Last check", check.note), check.entry ? row(check.entry, true) : []] : [],
    timeline.length ? heading("Timeline", summaryOf(timeline)) : [],
    timeline.map((entry) => row(entry, isFull)),
    outcome.scores.length ? heading("Confidence") : [],
    outcome.scores.map(({ signal_source, score, is_fitted }) =>
      `  ${line(`${signal_source}: ${Number(score.toPrecision(6))}${is_fitted ? " (metacog's forecast)" : ""}`)}`
    ),
    heading(outcome.isOfWholeRun ? "Outcome of the whole run" : "Outcome", "from the store, not from the agent"),
    `  ${outcome.outcome}${outcome.outcome_source ? ` (${outcome.outcome_source})` : ""}`,
    failedTests?.length
      ? [`  The checker's failed tests (${failedTests.length}):`, quoted(failedTests.join("\n"))]
      : [],
    "",
  ].flat(4).join("\n");
}
