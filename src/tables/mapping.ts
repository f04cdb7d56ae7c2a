/**
 * Says which column of a table fills which field of an event.
 *
 * @module
 */
import { z } from "zod";
import { InputError, shown } from "../errors.ts";
import { EVENT_LIMITS } from "../events/limits.ts";
import { episodeFields, type Outcome } from "../events/schema.ts";
import type { Settings } from "../events/settings.ts";
import { tagName } from "../events/tags.ts";
import { tagsExpression } from "../store/columns.ts";
import { constantText, literal } from "../store/quote.ts";
import { type CellReader, GROUPED_SCALE, type Spellings } from "./cells.ts";
import type { Selection } from "./selection.ts";
import { MODEL_SLOT, type TableForm } from "./table_source.ts";

/** The source of the features of a table. A forecast's source is its column's name. */
const FEATURE_SOURCE = "table";

/** A column that holds a forecast or a feature. */
export interface ScoreColumn {
  column: string;
  kind: "confidence" | "predicted_error" | "rank" | "feature";
  /** The value that means a probability of 1. */
  scale?: number;
}

export type Field = Exclude<keyof Settings, "tags">;

/** What `import table` and `import outcomes` share. */
export interface OutcomeMapping extends TableForm {
  /** Columns that together identify a row. */
  id?: string[];
  /** Put before every id, to keep tables with the same ids apart. */
  dataset?: string;
  outcome?: string;
  outcomeSource?: NonNullable<Outcome["outcome_source"]>;
  spellings?: Spellings;
}

export interface TableMapping extends OutcomeMapping {
  scores?: ScoreColumn[];
  /** Episode fields, each with the column that fills it. */
  columns?: Partial<Record<Field, string>>;
  /** The names of tags, each with the column that fills it. */
  tags?: Record<string, string>;
  /** The column from which the signal `agreement` is computed. It is not stored. */
  answer?: string;
  settings?: Settings;
}

/**
 * SQL for what identifies a row (the dataset, and the id columns or else the row's number), and for the id of its
 * episode, which in a wide table also names the model.
 */
export function idExpressions(
  selection: Selection,
  { id = [], dataset }: OutcomeMapping,
): { row: string; episode: string } {
  const values = id.map((column) => selection.add(column, (cells) => cells.text(EVENT_LIMITS.idLength, true)));
  const joined = (parts: string[]): string => {
    if (parts.length === 1 && dataset === undefined) return parts[0]!;
    // Escaping keeps ("a|b", "c") and ("a", "b|c") apart.
    const escaped = parts.length > 1
      ? parts.map((part) => `replace(replace(${part}, '\\', '\\\\'), '|', '\\|')`)
      : parts;
    const prefix = dataset === undefined ? "" : `${checkedLabel(dataset, "--dataset")}${values.length ? ":" : "#"}`;
    const text = `${literal(prefix)} || ${escaped.join(" || '|' || ")}`;
    return `if(length(${text}) > ${EVENT_LIMITS.idLength}, sha256(${text}), ${text})`;
  };
  const parts = values.length ? values : ["row::varchar"];
  return { row: joined(parts), episode: joined(selection.models.length ? [...parts, "model"] : parts) };
}

/** SQL for the `outcome` and `outcome_source` of a row. */
export function outcomeExpressions(
  selection: Selection,
  { outcome: column, outcomeSource = "gold_label" }: OutcomeMapping,
  wording?: Pick<CellReader, "expectation" | "advice">,
): { outcome?: string; outcome_source?: string } {
  if (column === undefined) return {};
  const outcome = selection.add(column, (cells) => ({ ...cells.outcome(), ...wording }));
  return { outcome, outcome_source: `if(${outcome} is null, null, ${constantText(outcomeSource)})` };
}

/** SQL for the prediction, which is the first probability column, and for the signals, which are the others. */
export function scoreExpressions(selection: Selection, scores: ScoreColumn[]): Record<string, string> {
  const sources = scores.map(sourceName);
  const twice = sources.find((source, index) => sources.indexOf(source) < index);
  if (twice) throw new InputError(`the column ${shown(twice)} is given as a score twice`);
  if (scores.length > EVENT_LIMITS.signals) {
    throw new InputError(`at most ${EVENT_LIMITS.signals} scores can be imported`);
  }

  const isProbability = (kind: ScoreColumn["kind"]): boolean => kind === "confidence" || kind === "predicted_error";
  const prediction = scores.find(({ kind }) => isProbability(kind));
  const expressions: Record<string, string> = {};
  const signals: string[] = [];
  const values = scores.flatMap((score, index) => {
    const { column, kind, scale = 1 } = score;
    const name = literal(sources[index]);
    const value = selection.add(
      column,
      (
        cells,
      ) => (kind === "rank" ? cells.number("real") : kind === "feature" ? cells.feature() : cells.probability(scale)),
      isProbability(kind) && scale < GROUPED_SCALE ? "fraction" : "number",
    );
    if (score === prediction) {
      expressions[kind === "confidence" ? "predicted_success" : "predicted_error"] = value;
      expressions.prediction_source = `if(${value} is null, null, ${constantText(sources[index]!)})`;
    } else {
      signals.push(
        `{source: ${kind === "feature" ? literal(FEATURE_SOURCE) : name}, name: ${name},
        value: ${kind === "predicted_error" ? `_snapped(1 - ${value})` : value},
        kind: '${isProbability(kind) ? "probability" : kind}', spread: null, repeats: null}`,
      );
    }
    return kind === "feature" ? [] : value;
  });
  if (signals.length) expressions.signals = `[signal for signal in [${signals}] if signal.value is not null]`;
  if (values.length) expressions.knowledge_boundary = `if(coalesce(${values}) is null, 'monitor_dark', null)`;
  return expressions;
}

/** SQL for the `tags`, from columns and from `--set`. */
export function tagExpressions(selection: Selection, { tags = {}, settings }: TableMapping): { tags?: string } {
  const values = Object.fromEntries(Object.entries(settings?.tags ?? {}).map(([name, text]) => [name, literal(text)]));
  for (const [text, column] of Object.entries(tags)) {
    const name = tagName(text, "Name it with --tag NAME=COLUMN.");
    if (Object.hasOwn(values, name)) throw new InputError(`the tag ${name} is given twice`, "Keep one.");
    values[name] = selection.add(column, (cells) => cells.text(EVENT_LIMITS.labelLength, false), "label");
  }
  const count = Object.keys(values).length;
  if (count > EVENT_LIMITS.tags) throw new InputError(`at most ${EVENT_LIMITS.tags} tags can be imported`);
  return count ? { tags: tagsExpression(values) } : {};
}

/** The signal source of a score: its column's name, without the model of a wide table. */
export function sourceName({ column }: ScoreColumn): string {
  const name = column.includes(MODEL_SLOT)
    ? column.replace(MODEL_SLOT, "").replace(/^[\W_]+|[\W_]+$/g, "")
    : column.trim();
  return checkedLabel(name || "confidence", "a score's column name");
}

/** Text that the store accepts as a label. */
export function checkedLabel(text: string, what: string): string {
  if (episodeFields.shape.task_family.safeParse(text).success) return text.normalize();
  throw new InputError(`${what} must be one line of 1 to ${EVENT_LIMITS.labelLength} characters, found ${shown(text)}`);
}

/** SQL for any other field, read as the event schema describes it. */
export function fieldExpression(selection: Selection, field: Field, column: string): string {
  const whole = z.toJSONSchema(episodeFields.shape[field]);
  const isRequired = !episodeFields.shape[field].safeParse(null).success;
  const schema = (whole.anyOf?.[0] ?? whole) as z.core.JSONSchema.BaseSchema;
  const [type] = [schema.type].flat();
  return selection.add(column, (cells) => {
    if (field === "ending") return cells.ending();
    if (schema.enum) return cells.oneOf(schema.enum as string[], isRequired);
    if (schema.format === "date-time") return cells.time();
    if (type === "boolean") return cells.boolean();
    if (type === "string") return cells.text(schema.maxLength!, isRequired);
    return cells.number(type === "integer" ? "count" : "amount");
  }, type === "number" || type === "integer" ? "number" : schema.format ? "other" : "label");
}
