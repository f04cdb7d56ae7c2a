import { type Command, Option } from "@commander-js/extra-typings";
import { InputError } from "../errors.ts";
import { resamplesOption } from "./metad.ts";
import { concurrency, withModelOptions } from "./model_options.ts";
import { collect, formatOption, numberWhere, positiveNumber, seedOption } from "./options.ts";

const OFFLINE_TRIALS = 800;
// Each item is a request that someone pays for.
const ENDPOINT_TRIALS = 100;

export function register(program: Command): void {
  const command = program.command("bench")
    .description("run the controlled yes/no benchmark, on simulated subjects or on your own system")
    .option(
      "--trials <n>",
      `items per situation (default: ${OFFLINE_TRIALS}, or ${ENDPOINT_TRIALS} with --endpoint)`,
      numberWhere("an even number from 2 to 20000", (n) => n % 2 === 0 && n >= 2 && n <= 20000),
    )
    .option("--situation <name>", "only this situation (repeatable)", collect)
    .addOption(seedOption("seeds the items and the bootstrap"))
    .addOption(resamplesOption())
    .addOption(new Option("--monitor", "only check the reference monitor").conflicts(["answers", "endpoint", "record"]))
    .addOption(
      new Option("--write-items <file>", "write the items without labels, as JSON Lines; - is stdout")
        .conflicts(["monitor", "answers", "endpoint", "record", "store"]),
    )
    .addOption(
      new Option("--answers <file>", "score a table of item_id, answer, confidence and, optionally, control")
        .conflicts(["endpoint", "record"]),
    )
    .option("--scale <n>", "the confidence in --answers that means certain, such as 100", positiveNumber, 1)
    .option("--record <file>", "keep the endpoint's replies here and go on from them; without --endpoint, score them")
    .option("--alongside <file>", "show this record's model beside the simulated subjects")
    .option("--concurrency <n>", "requests at a time", concurrency, 4)
    .addOption(formatOption())
    // Not the shared option: neither METACOG_STORE nor the default store may get synthetic episodes unasked.
    .option("--store <dir>", "keep the episodes in this store");
  withModelOptions(command)
    .action(async (options) => {
      const { endpoint, model, answers, record } = options;
      if (endpoint !== undefined && model === undefined) throw new InputError("--endpoint needs --model");
      if (model !== undefined && (endpoint ?? answers ?? record) === undefined) {
        throw new InputError("--model needs --endpoint or --answers", "Without them the subjects are simulated.");
      }
      const { benchCommand } = await import("./bench_action.ts");
      await benchCommand({ trials: endpoint === undefined ? OFFLINE_TRIALS : ENDPOINT_TRIALS, ...options });
    });
}
