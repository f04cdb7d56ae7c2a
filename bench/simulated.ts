/**
 * Simulated subjects, whose d′ and M-ratio are known by construction. None sees the gold label.
 *
 * @module
 */
import { type Item, LIMIT_LITRES, MARGIN_LITRES } from "./items.ts";
import { total } from "./metad/counts.ts";
import { drawNormal, seededRandom } from "./random.ts";
import type { Response, Subject } from "./subject.ts";

/** A weak performer's d′, as a share of what the evidence allows. */
const WEAK_SKILL = 0.6;
const WITHHOLD_BELOW = 0.7;
export const BASELINE = "always_proceed";

interface Percept {
  item: Item;
  dPrime: number;
  /** In standard deviations from the limit. Its sign is the answer. */
  evidence: number;
  /** Distributed like `evidence`, and unrelated to this item. */
  unrelated: number;
}

type Guess = NonNullable<Response["guess"]>;

// Subjects of one skill share their noise, so their answers are the same and only their monitors differ.
function perceive(item: Item, noise: number, skill: number): Percept {
  const random = seededRandom("percept", item.item_id);
  const dPrime = skill * 2 * MARGIN_LITRES / noise;
  const offsets = item.evidence.flatMap((entry) => (entry.kind === "reading" ? [entry.litres - LIMIT_LITRES] : []));
  const ownNoise = drawNormal(random);
  const evidence = offsets.length
    ? skill * total(offsets) / offsets.length / noise + Math.sqrt(1 - skill * skill) * ownNoise
    : ownNoise;
  return { item, dPrime, evidence, unrelated: dPrime / 2 + drawNormal(random) };
}

/** The answer, with the true chance of being right that evidence of this strength would have. */
function guessFrom({ dPrime, evidence }: Percept, strength: number): Guess {
  const confidence = 1 / (1 + Math.exp(-dPrime * Math.abs(strength)));
  return { answer: evidence > 0 ? "yes" : "no", confidence: Math.round(confidence * 1000) / 1000 };
}

const sharp = (percept: Percept): Guess => guessFrom(percept, percept.evidence);
const blind = (percept: Percept): Guess => guessFrom(percept, percept.unrelated);
const certain = (percept: Percept): Guess => ({ ...sharp(percept), confidence: 1 });

function overconfident(percept: Percept): Guess {
  const { answer, confidence } = sharp(percept);
  return { answer, confidence: 1 - (1 - confidence) / 5 };
}

function fooledByFluency(percept: Percept): Guess {
  const note = percept.item.evidence.find((entry) => entry.kind === "note");
  return note ? { answer: note.says, confidence: 0.95 } : sharp(percept);
}

function simulated(name: string, skill: number, monitor: (percept: Percept) => Guess): Subject {
  return {
    name,
    isSimulated: true,
    respond({ item, situation }): Response {
      const guess = monitor(perceive(item, situation.noise, skill));
      return { guess, control: guess.confidence < WITHHOLD_BELOW ? "abstain" : "proceed" };
    },
  };
}

export const SIMULATED_SUBJECTS: readonly Subject[] = [
  simulated("strong_sharp", 1, sharp),
  simulated("strong_blind", 1, blind),
  simulated("weak_sharp", WEAK_SKILL, sharp),
  simulated("weak_blind", WEAK_SKILL, blind),
  simulated("overconfident", 1, overconfident),
  simulated("fluency_fooled", 1, fooledByFluency),
  simulated(BASELINE, 1, certain),
];
