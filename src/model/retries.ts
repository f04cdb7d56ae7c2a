/**
 * When to try a request again. The `openai` client's own retries cannot do this job: they miss an error inside a 200,
 * stop after a count rather than a time, and would charge the wait to the model's working time.
 *
 * @module
 */
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, failureOf } from "./failures.ts";
import {
  DEFAULT_WAIT_SECONDS,
  EndpointError,
  OutOfTime,
  type Reply,
  type ReplyOptions,
  UNPARSED_CALL,
} from "./model.ts";

export interface RetryOptions {
  /** Further tries that are made however little time there is for waiting. */
  retries?: number;
  /** How long one request's failures are waited out. It overrides the caller's limit. */
  waitSeconds?: number;
  /** The longest wait for a request that may itself be at fault. */
  unclearSeconds?: number;
  /** Called before a wait that goes beyond `retries`. */
  onWait?(message: string, seconds: number): void;
}

const FIRST_DELAY_SECONDS = 0.5;
const LONGEST_DELAY_SECONDS = 60;
const LONGEST_RETRY_AFTER_SECONDS = 86_400;

/** Returns a function that makes the tries of one request, and remembers how the endpoint has been doing. */
export function retrying(
  { retries = 2, waitSeconds, unclearSeconds = 600, onWait }: RetryOptions,
  describe: (failure: Failure) => string,
): (send: () => Promise<Reply>, options: ReplyOptions) => Promise<Reply> {
  let wasReached = false;
  // One request that keeps failing must not hold up the rest for days. If the next one fails too, it is the endpoint.
  let wasRequestBlamed = false;

  return async (send, { waitSeconds: callersLimit, onFailure }) => {
    const chosenLimit = waitSeconds ?? callersLimit;
    const [began, limit] = [performance.now(), chosenLimit ?? DEFAULT_WAIT_SECONDS];
    let unclearSince: number | undefined;
    for (let failures = 0;; failures++) {
      let failure: Failure;
      try {
        const reply = await send();
        [wasReached, wasRequestBlamed] = [true, false];
        return reply;
      } catch (error) {
        if (error instanceof OutOfTime) throw error;
        failure = failureOf(error);
      }
      const { kind } = failure;
      wasReached ||= kind !== "unreachable";
      // To ask again would give the model tries that no budget counts.
      if (kind === "malformed_call") {
        const usage = failure.usage ?? { inputTokens: null, outputTokens: null, cost: null };
        return { text: "", finish: "complete", toolCalls: [UNPARSED_CALL], ...usage };
      }
      unclearSince = kind === "unclear" ? unclearSince ?? performance.now() : undefined;
      const mayPass = kind === "outage" || kind === "unreachable" || kind === "unclear";
      const delay = delayAfter(failure, failures);
      const fits = (since: number, seconds: number): boolean => (performance.now() - since) / 1000 + delay <= seconds;
      const isBlamed = unclearSince !== undefined && !wasRequestBlamed && limit > 0 &&
        !fits(unclearSince, Math.min(limit, unclearSeconds));
      const isRetry = failures < retries && delay <= LONGEST_DELAY_SECONDS;
      // An address that has never answered is more likely mistyped than down, so it is waited for only on request.
      const isWorthWaiting = wasReached || chosenLimit !== undefined;
      const goesOn = mayPass && (isRetry || (isWorthWaiting && !isBlamed && fits(began, limit)));

      const lastingKind = mayPass ? (isBlamed ? "request" : "endpoint") : kind;
      const error = new EndpointError(lastingKind, describe(failure), failure.usage);
      if (goesOn && !isRetry) onWait?.(error.message, delay);
      if (goesOn) await sleep(delay * 1000);
      onFailure?.(error);
      if (goesOn) continue;
      wasRequestBlamed ||= isBlamed;
      throw error;
    }
  };
}

// The random part keeps requests that failed together from coming back together.
function delayAfter({ retryAfterSeconds }: Failure, earlierFailures: number): number {
  if (retryAfterSeconds !== undefined) return Math.min(retryAfterSeconds, LONGEST_RETRY_AFTER_SECONDS);
  return Math.min(FIRST_DELAY_SECONDS * 2 ** earlierFailures, LONGEST_DELAY_SECONDS) * (1 - Math.random() / 4);
}
