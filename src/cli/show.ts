import type { Command } from "@commander-js/extra-typings";
import { InputError, shown } from "../errors.ts";
import type { Database } from "../store/database.ts";
import { positiveInteger, storeOption } from "./options.ts";
import { print } from "./output.ts";
import type { Score } from "./show_text.ts";
import { queryStore } from "./stores.ts";

interface Found {
  episode_id: string;
  name: string | null;
  model: string | null;
  outcome: string;
  outcome_source: string | null;
}

const MOST_LISTED = 10;

const SCORES = `
  select signal_source, score, signal_source in (select source from _fitted_rows where episode_id = $1) as is_fitted
  from _stored_forecasts where episode_id = $1 order by is_fitted, signal_source`;

export function register(program: Command): void {
  program.command("show")
    .description("print one run: its task, final answer, edits, last check, timeline and outcome")
    .argument("<id>", "an episode id, a trial's name, the start of either, or a task with one run")
    .option("--turn <n>", "only this turn of a conversation", positiveInteger)
    .option("--full", "shorten nothing, and print each call with its output")
    .addOption(storeOption())
    .action(async (id, { turn, full = false, store }) => {
      const { describeRun, readSubjects } = await import("../review/description.ts");
      const { runAsText } = await import("./show_text.ts");
      const { found, subject, scores } = await queryStore(store, async (db) => {
        const found = await findEpisode(db, id);
        const scores = await db.rows<Score>(SCORES, [found.episode_id]);
        return { found, scores, subject: (await readSubjects(db, [found.episode_id])).get(found.episode_id)! };
      });
      if (turn && subject.turn && turn !== subject.turn) {
        throw new InputError(`this episode is turn ${subject.turn}`, `Try: metacog show ${subject.run} --turn ${turn}`);
      }
      const description = await describeRun(store, { ...subject, turn: turn ?? subject.turn });
      print(runAsText(description, { ...found, scores, isOfWholeRun: Boolean(turn && !subject.turn) }, full));
    });
}

/** A whole id goes before a whole name, that before a task, and that before the start of an id or a name. */
async function findEpisode(db: Database, given: string): Promise<Found> {
  const { CANNOT_TELL_REFS } = await import("../tables/outcomes.ts");
  const found = await db.rows<Found>(
    `select episode_id, if(refs[1].kind in ('trial', 'transcript', 'trace'), refs[1].id, null) as name,
       model, if(outcome_refs = ${CANNOT_TELL_REFS}, 'cannot tell', outcome) as outcome, outcome_source,
       case when episode_id = $1 then 1 when name = $1 then 2 when task_id = $1 then 3
         when starts_with(episode_id, $1) or starts_with(name, $1) then 4 end as closeness
     from _episodes
     where closeness is not null
     qualify closeness = min(closeness) over ()
     order by episode_id limit ${MOST_LISTED + 1}`,
    [given],
  );
  if (found.length === 1) return found[0]!;
  if (found.length === 0) {
    throw new InputError(
      `no episode has an id or a name that begins with ${shown(given)}`,
      `To list them: metacog sql "select episode_id, task_id, model from episodes"`,
    );
  }
  const lines = found.slice(0, MOST_LISTED).map((one) =>
    [one.episode_id, one.name, one.model].filter(Boolean).join("  ")
  );
  throw new InputError(
    `${shown(given)} fits ${found.length > MOST_LISTED ? `more than ${MOST_LISTED}` : found.length} episodes`,
    ["Name one:", ...lines].join("\n    "),
  );
}
