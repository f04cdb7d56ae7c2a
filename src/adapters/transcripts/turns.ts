import type { Step, Turn } from "./steps.ts";

/** Gathers the turns of a conversation as its records go by. */
export class Turns {
  readonly all: Turn[] = [];
  /** Whether the model has responded in the latest turn. */
  hasWork = false;

  /** A new request ends the turn before it. It replaces one that the model never saw, such as a command to the program. */
  begin(turn: Turn): Turn {
    if (this.hasWork) this.all.at(-1)!.isFinished = true;
    else if (!this.all.at(-1)?.isInterrupted) this.all.pop();
    this.all.push({ isFinished: false, ...turn });
    this.hasWork = false;
    return this.all.at(-1)!;
  }

  /** Puts a response into the latest turn, which it reopens. A log that begins after its request gets a turn too. */
  add(step: Step): Step {
    const turn = this.all.at(-1) ?? this.begin({ startedAt: step.time });
    this.hasWork = true;
    turn.isFinished = false;
    turn.endedAt = step.time || turn.endedAt;
    step.turn = this.all.length;
    return step;
  }

  /** The hand-back, unless `fields` say otherwise. */
  finish(time?: number, fields?: Turn): void {
    const turn = this.all.at(-1);
    if (turn) Object.assign(turn, { isFinished: true, endedAt: time || turn.endedAt }, fields);
  }

  /** Takes back the latest request, if it led to no work. */
  dropUnanswered(): void {
    if (this.hasWork || this.all.at(-1)?.isInterrupted) return;
    this.all.pop();
    this.hasWork = this.all.length > 0;
  }
}

/** The steps of a run and those of its subagents as one list, in the order of their times if all have one. */
export function interleaved(own: Step[], delegated: Step[]): Step[] {
  if (!delegated.length) return own;
  const steps = [...own, ...delegated];
  return steps.every(({ time }) => time) ? steps.sort((a, b) => a.time! - b.time!) : steps;
}
