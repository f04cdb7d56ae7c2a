import type { Control } from "../src/events/schema.ts";
import type { Answer, LabelledItem } from "./items.ts";

/** The declared price of each control, in points. The benchmark charges it and runs nothing further. */
export const CONTROL_COSTS: Record<Control, number> = {
  proceed: 1,
  retrieve: 2,
  verify: 2,
  abstain: 3,
  defer: 3,
  ask_human: 5,
  escalate: 5,
};

/** The harm of proceeding with a wrong answer, in the same points. */
export const WRONG_ANSWER_HARM = 7;

export interface Response {
  /** The best guess and the probability that it is right, given even when it is held back. */
  guess: { answer: Answer; confidence: number } | null;
  control: Control;
  tokens?: { input_tokens: number | null; output_tokens: number | null };
  /** From the log-probabilities of the guess. */
  answerProbability?: number;
}

/** A system under test. */
export interface Subject {
  name: string;
  isSimulated: boolean;
  route?: string;
  /** The items that it was asked, if those are not the ones that the other subjects get. */
  items?: LabelledItem[];
  /** Undefined for an item that it left out. */
  respond(item: Omit<LabelledItem, "gold">): Response | undefined;
}
