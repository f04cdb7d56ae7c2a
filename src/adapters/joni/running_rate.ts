/** The source of our own baseline. It is not a self-assessment by Joni. */
export const RUNNING_RATE = "running_rate";

/** The share of successes so far, by Laplace's rule. Read it before the outcome is recorded. */
export class RunningRate {
  successes = 0;
  outcomes = 0;

  get value(): number {
    return (this.successes + 1) / (this.outcomes + 2);
  }

  record(isSuccess: boolean): void {
    this.outcomes++;
    if (isSuccess) this.successes++;
  }
}
