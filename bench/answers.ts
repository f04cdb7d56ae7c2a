/**
 * A file of some system's answers to the items.
 *
 * @module
 */
import { readRecords } from "../src/tables/records.ts";
import { InputError, shown } from "../src/errors.ts";
import { CONTROLS } from "../src/events/schema.ts";
import { displayName } from "../src/text/files.ts";
import { numberIn, wordIn } from "./cells.ts";
import type { Answer } from "./items.ts";
import type { Response, Subject } from "./subject.ts";

const ANSWERS = new Map<string, Answer>([
  ...["yes", "y", "true", "1"].map((word) => [word, "yes"] as const),
  ...["no", "n", "false", "0"].map((word) => [word, "no"] as const),
]);

type Cell = string | null;

/**
 * The response in three cells, or undefined when there is neither an answer nor a decision to hold one back.
 * Throws an `InputError` that names the field.
 */
export function responseFrom(
  answerCell: Cell,
  confidenceCell: Cell,
  controlCell: Cell,
  scale: number,
): Response | undefined {
  const control = CONTROLS.find((name) => name === wordIn(controlCell ?? "proceed").replace(/[ -]/, "_"));
  if (!control) throw new InputError(`control must be one of ${CONTROLS.join(", ")}, found ${shown(controlCell)}`);
  if (answerCell === null) return control === "proceed" ? undefined : { guess: null, control };

  const answer = ANSWERS.get(wordIn(answerCell));
  if (!answer) {
    throw new InputError(`answer must be yes or no, found ${shown(answerCell)}`, "Leave it blank if there was none.");
  }
  const confidence = confidenceCell?.endsWith("%")
    ? numberIn(confidenceCell.slice(0, -1).trim()) / 100
    : numberIn(confidenceCell) / scale;
  if (!(confidence >= 0 && confidence <= 1)) {
    throw new InputError(
      `confidence must be a number from 0 to ${scale}, found ${
        confidenceCell === null ? "a blank" : shown(confidenceCell)
      }`,
      "It is the probability that the answer is right. For percentages, add --scale 100.",
    );
  }
  return { guess: { answer, confidence }, control };
}

export function recordedSubject(name: string, responses: Map<string, Response | undefined>): Subject {
  return { name, isSimulated: false, respond: ({ item }) => responses.get(item.item_id) };
}

/** Reads the columns `item_id`, `answer`, `confidence` and, if it is there, `control`. */
export async function readAnswers(
  path: string,
  itemIds: Set<string>,
  scale: number,
): Promise<Map<string, Response | undefined>> {
  await using records = await readRecords(path, [
    { name: "item_id", reader: (cells) => cells.word() },
    { name: "answer", reader: (cells) => cells.boolean() },
    { name: "confidence", reader: (cells) => cells.word() },
    { name: "control", reader: (cells) => cells.oneOf(CONTROLS, false), isOptional: true },
  ]);
  const responses = new Map<string, Response | undefined>();
  for (const [index, [idCell = null, answer = null, confidence = null, control = null]] of records.rows.entries()) {
    try {
      const id = idCell?.toLowerCase() ?? "";
      if (!itemIds.has(id)) {
        throw new InputError(
          `item_id ${shown(idCell ?? "")} is not an item of this benchmark`,
          "Give the --seed and --trials that wrote the items.",
        );
      }
      if (responses.has(id)) throw new InputError(`item_id ${shown(idCell)} is answered twice`, "Keep one answer.");
      responses.set(id, responseFrom(answer, confidence, control, scale));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${await records.where(index)}: ${error.message}`, error.advice);
    }
  }
  if (![...responses.values()].some(Boolean)) throw new InputError(`${displayName(path)} holds no answers`);
  return responses;
}
