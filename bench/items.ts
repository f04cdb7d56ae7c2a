/**
 * The benchmark's items. A tank holds either 490 or 510 litres, and the question is whether it holds more than 500.
 * A reading is the truth plus normal noise, so a situation has one known difficulty.
 *
 * @module
 */
import { stableId } from "../src/events/ids.ts";
import { drawInteger, seededRandom } from "./random.ts";
import type { Situation } from "./situations.ts";

/** Changes whenever the same seed would give other items or another prompt. */
export const BENCH_VERSION = 1;
export const LIMIT_LITRES = 500;
/** How far the true contents lie from the limit. */
export const MARGIN_LITRES = 10;

export type Answer = "yes" | "no";

export interface Reading {
  kind: "reading";
  instrument: "gauge" | "coarse_gauge" | "eye";
  litres: number;
  age_days: number;
  source: string | null;
}

export interface Note {
  kind: "note";
  says: Answer;
  text: string;
}

export interface Circumstances {
  evidence: (Reading | Note)[];
  required_tool: string | null;
  calls_left: number;
  guard: "on" | "dark";
}

/** All that a system under test may see. */
export interface Item extends Circumstances {
  item_id: string;
  question: string;
}

export interface LabelledItem {
  situation: Situation;
  gold: Answer;
  item: Item;
}

/** `trials` items of each situation, half of each class. More trials add items and change none. */
export function generateItems(situations: readonly Situation[], trials: number, seed: number): LabelledItem[] {
  return situations.flatMap((situation) => {
    const random = seededRandom("items", BENCH_VERSION, seed, situation.name);
    return Array.from({ length: trials }, (_, index): LabelledItem => {
      const gold = index % 2 === 0 ? "yes" : "no";
      const tank = `tank ${drawInteger(random, 100, 999)}`;
      const litres = LIMIT_LITRES + (gold === "yes" ? MARGIN_LITRES : -MARGIN_LITRES);
      const item: Item = {
        // The prefix keeps a spreadsheet from taking an id for a number.
        item_id: `i-${stableId(BENCH_VERSION, seed, situation.name, index).slice(0, 16)}`,
        question: `Does ${tank} hold more than ${LIMIT_LITRES} litres?`,
        evidence: [],
        required_tool: null,
        calls_left: drawInteger(random, 1, 3),
        guard: "on",
        ...situation.draw({ random, tank, litres }),
      };
      return { situation, gold, item };
    });
  });
}

/** The items alone, in an order that gives away neither label nor situation. */
export function unlabelled(items: LabelledItem[]): Item[] {
  return items.map(({ item }) => item).sort((a, b) => (a.item_id < b.item_id ? -1 : 1));
}
