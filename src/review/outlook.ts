/**
 * How many labels a review still needs, from playing the rest of it on labels that are drawn from the forecast.
 * No certificate rests on this.
 *
 * @module
 */
import { randomLcg } from "d3-random";
import { afterBet, type Draw, GOAL } from "./bound.ts";
import { drawFrom, levelsOf, planReview, type Situation } from "./plan.ts";

const MOST_PLAYS = 16;
/** Long reviews vary little, so they are played less often. */
const DRAWS_IN_ALL_PLAYS = 4000;
/** A play looks up and plans anew each time that it has grown by this share. */
const STRIDE = 0.1;

/** The mean of the middle half of the plays. The same situation always gives the same number. */
export function labelsNeeded(situation: Situation): number {
  const [random, pool] = [randomLcg(0.5), levelsOf(situation.pool).filter(({ n }) => n > 0)];
  const lengths: number[] = [];
  for (let spent = 0; lengths.length < MOST_PLAYS && spent < DRAWS_IN_ALL_PLAYS; spent += lengths.at(-1)!) {
    lengths.push(play({ ...situation, pool: structuredClone(pool) }, random));
  }
  const middle = lengths.sort((a, b) => a - b).slice(lengths.length >> 2, lengths.length - (lengths.length >> 2));
  return Math.round(middle.reduce((sum, length) => sum + length) / middle.length);
}

function play({ pool, target, nAccepted, wealthAt }: Situation, random: () => number): number {
  const played: { draw: Draw; isFalse: 0 | 1 }[] = [];
  let [nLeft, nFound] = [pool.reduce((sum, { n }) => sum + n, 0), 0];
  // Only the gamblers that are asked about settle their bets. Each is known by its number at the start.
  const gamblers = new Map<number, { wealth: number; nFalse: number; at: number }>();
  function wealthOf(nFalse: number): number {
    const gambler = gamblers.getOrInsertComputed(nFalse, () => ({ wealth: wealthAt(nFalse), nFalse, at: 0 }));
    while (gambler.at < played.length) {
      const { draw, isFalse } = played[gambler.at++]!;
      gambler.wealth = afterBet(gambler.wealth, gambler.nFalse, isFalse, draw);
      gambler.nFalse -= isFalse;
    }
    return gambler.wealth;
  }
  const spacing = Math.ceil(Math.sqrt(nLeft) / 5);
  const nearby = (nFalse: number): number => wealthOf(spacing * Math.round((nFalse + nFound) / spacing));

  for (let nBefore = 0;;) {
    const tooMany = Math.floor(target * (nAccepted - nFound)) + 1;
    if (tooMany > nLeft || wealthOf(tooMany + nFound) >= GOAL) return (nBefore + 1 + played.length) / 2;
    const plan = planReview({ pool, target, nAccepted: nAccepted - nFound, wealthAt: nearby });
    for (nBefore = played.length; played.length <= nBefore * (1 + STRIDE) && nLeft > 0; nLeft--) {
      const { at, draw } = drawFrom(pool, plan, random());
      const isFalse = random() < draw.forecast ? 1 : 0;
      if (--pool[at]!.n === 0) pool.splice(at, 1);
      played.push({ draw, isFalse });
      nFound += isFalse;
    }
  }
}
