import { stableId } from "../../events/ids.ts";
import type { Step, Turn } from "./steps.ts";
import { type Transcript, UUID } from "./transcript.ts";
import { interleaved, Turns } from "./turns.ts";

/** Gathers a person's session with a coding agent, as its records go by. */
export class Conversation {
  readonly turns = new Turns();
  readonly #own: Step[] = [];
  readonly #delegated: Step[] = [];
  #header: { id?: string | null; folder?: string | null; startedAt?: number } = {};

  constructor(private readonly agent: string) {}

  open(header: { id?: string | null; folder?: string | null; startedAt?: number }): void {
    this.#header = header;
  }

  /** A fork begins with a copy of its parent's records, which keep their times. */
  isCopy(time: number | undefined): boolean {
    return time! < this.#header.startedAt!;
  }

  ask(turn: Turn): void {
    this.turns.begin({ folder: this.#header.folder ?? undefined, isInterrupted: false, ...turn });
  }

  respond(step: Step): Step {
    if (step.isSubagent) this.#delegated.push(step);
    else this.#own.push(this.turns.add(step));
    return step;
  }

  get episodeId(): string {
    const id = this.#header.id ?? "";
    return UUID.test(id) ? id : stableId(this.agent, id);
  }

  /** None, if the session was opened and never used. */
  transcripts(more: Partial<Transcript> = {}): Transcript[] {
    const { id } = this.#header;
    const turns = this.turns.all;
    if (!id || !(this.#own.length || more.end)) return [];
    return [{
      episodeId: this.episodeId,
      knownId: id,
      taskFamily: this.agent,
      steps: interleaved(this.#own, this.#delegated),
      turns,
      marksErrors: true,
      times: turns.flatMap(({ startedAt, endedAt }) => [startedAt ?? NaN, endedAt ?? NaN]),
      features: { requests: turns.filter(({ request }) => request).length || undefined },
      ...more,
    }];
  }
}
