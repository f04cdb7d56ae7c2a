/**
 * The certificate: an upper bound on the false claims of one batch that holds at every look.
 *
 * For each number of false claims that could be left, a gambler bets that the next draw will suggest fewer. The bets of
 * the gambler with the true number are fair, so it multiplies its money by 20 with a chance of at most 5%. Every number
 * whose gambler has done so is ruled out. design-notes/review.md has the argument in full.
 *
 * @module
 */

/** `withdrawn` is a claim that was undone or has changed since its review began. */
export type Label = "right" | "wrong" | "cannot_tell" | "withdrawn";

/** By the claim's place in the batch. */
export type Labels = (Label | undefined)[];

/** All that a bet depends on. But for the first two, it is settled before the draw. */
export interface Draw {
  /** The chance that this claim had of being drawn. */
  chance: number;
  /** Its forecast chance of being false. */
  forecast: number;
  /** The sum of the forecasts of all claims that could have been drawn. */
  expected: number;
  /** The highest estimate that any of them could have given. */
  highest: number;
  /** The estimate's variance, if the forecasts are right. */
  variance: number;
  /** The size of bet that spreads the risk over the draws that are planned. */
  pace: number;
}

/** One claim leaves the pool: it is drawn, or it is set aside because its label came from elsewhere. */
export interface Step {
  claim: number;
  draw?: Draw;
}

/** The wealth that rules a number out with 95% confidence. */
export const GOAL = 20;

// These three decide how many labels are needed, and not whether the bound holds.
const PLANNED_BET = 0.7;
const GROWTH_BET = 0.3;
const MOST_AT_RISK = 0.95;

const RUINED = 1e-9;
const STEPS_PER_CHECKPOINT = 64;

export class Bound {
  /** By the number of false claims in the pool. */
  wealth: Float64Array;
  /** After each step followed: the largest number of false claims in the pool that still stands, or -1. */
  readonly standing: number[] = [];
  readonly #followed: [Step, Label | undefined][] = [];
  readonly #checkpoints: Float64Array[] = [];

  constructor(nClaims: number, startingWealth: number) {
    this.wealth = new Float64Array(nClaims + 1).fill(startingWealth);
  }

  /** Settles the bets up to the last step that has a label. Where a label has changed, it goes back. */
  follow(steps: Step[], labels: Labels): void {
    const end = steps.findLastIndex(({ claim }) => labels[claim]) + 1;
    const changed = this.#followed.findIndex(([step, label], at) =>
      at >= end || step !== steps[at] || label !== labels[step.claim]
    );
    if (changed >= 0) {
      const checkpoint = Math.floor(changed / STEPS_PER_CHECKPOINT);
      this.wealth = this.#checkpoints[checkpoint]!;
      this.#followed.length = this.standing.length = checkpoint * STEPS_PER_CHECKPOINT;
    }
    for (let at = this.#followed.length; at < end; at++) {
      if (at % STEPS_PER_CHECKPOINT === 0) this.#checkpoints[at / STEPS_PER_CHECKPOINT] = this.wealth;
      const { claim, draw } = steps[at]!;
      this.wealth = settle(this.wealth, labels[claim], draw);
      this.#followed.push([steps[at]!, labels[claim]]);
      let largest = Math.min(this.standing.at(-1) ?? Infinity, this.wealth.length - 1);
      while (largest >= 0 && this.wealth[largest]! >= GOAL) largest--;
      this.standing.push(largest);
    }
  }
}

/** The wealth once a claim has left the pool. Where it is not known to be right or wrong, the worse case counts. */
function settle(wealth: Float64Array, label: Label | undefined, draw?: Draw): Float64Array {
  const after = new Float64Array(wealth.length - 1);
  for (let left = 0; left < after.length; left++) {
    const ifRight = label === "wrong" ? GOAL : afterBet(wealth[left]!, left, 0, draw);
    const ifWrong = label === "right" ? GOAL : afterBet(wealth[left + 1]!, left + 1, 1, draw);
    after[left] = Math.min(ifRight, ifWrong);
  }
  return after;
}

/**
 * The wealth of the gambler for `nFalse` false claims in the pool, after one draw.
 * The stake must stay a concave function of the wealth: then less wealth before never means more after.
 */
export function afterBet(wealth: number, nFalse: number, isFalse: 0 | 1, draw?: Draw): number {
  if (!draw || wealth >= GOAL) return wealth;
  if (wealth < RUINED) return 0;
  const { chance, forecast, expected, highest, variance, pace } = draw;
  const excess = Math.max(0, nFalse - expected);
  const bet = Math.min(
    PLANNED_BET * pace * Math.sqrt(2 * Math.log(GOAL / wealth)) + GROWTH_BET * excess / (variance + excess * excess),
    MOST_AT_RISK / Math.max(highest - nFalse, 1e-9),
  );
  // Over the claims that could have been drawn, its mean is the true number, whatever the forecasts.
  const estimate = expected + (isFalse - forecast) / chance;
  return wealth * (1 + bet * (nFalse - estimate));
}
