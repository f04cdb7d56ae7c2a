import { DOUBTS, type Sample, type Summary } from "./tool.ts";

interface Counts {
  /** Successes and known outcomes, per task. */
  tasks: Map<string, { n_success: number; n: number }>;
  /** The samples that pass_1 leaves out, by reason. */
  leftOut: Map<string, number>;
}

/** Holds our success rate against the accuracy that the tool itself gives, and explains any difference. */
export class Summaries {
  readonly #counts = new Map<Summary, Counts>();

  add({ summary, result, doubt, episode }: Sample): void {
    if (!summary) return;
    const { tasks, leftOut } = this.#counts.getOrInsert(summary, { tasks: new Map(), leftOut: new Map() });
    if (result && result.outcome !== "mixed") {
      const { n_success = 0, n = 0 } = tasks.get(episode.task_id) ?? {};
      tasks.set(episode.task_id, { n_success: n_success + Number(result.outcome === "success"), n: n + 1 });
    } else {
      const reason = result ? "got partial credit" : doubt ? DOUBTS[doubt] : "have no grade";
      leftOut.set(reason, (leftOut.get(reason) ?? 0) + 1);
    }
  }

  notes(): string[] {
    return [...this.#counts].flatMap(([{ name, value, caveat }, { tasks, leftOut }]) => {
      const rates = [...tasks.values()].map(({ n_success, n }) => n_success / n);
      const ours = rates.reduce((sum, rate) => sum + rate, 0) / rates.length;
      if (Math.abs(ours - value) < 1e-6) return [];
      const omitted = [...leftOut].map(([reason, count]) => `${count} that ${reason}`).join(", ");
      const isUneven = new Set([...tasks.values()].map(({ n }) => n)).size > 1;
      const reasons = [
        omitted && `Of the samples, pass_1 leaves out ${omitted}; pass_1_min counts these as failures.`,
        isUneven && "pass_1 weighs each task the same, however often it was run.",
        caveat,
      ].filter(Boolean).join(" ");
      return `${name} is ${rounded(value)}, and metacog's pass_1 is ${rates.length ? rounded(ours) : "unknown"}. ` +
        (reasons || "The samples do not add up to the tool's figure: the log may be cut off or edited.");
    });
  }
}

const rounded = (share: number): number => Number(share.toFixed(4));
