import { type ToolCall, UNPARSED_CALL } from "../../model/model.ts";
import { type Verb, VERBS } from "../protocol.ts";
import { type ToolName, TOOLS } from "../tools.ts";
import { type Action, call, correction, end } from "./actions.ts";

/** A call's arguments as texts, or undefined unless they are a JSON object of plain values. */
export function argumentsOf(toolCall: ToolCall): Record<string, string> | undefined {
  try {
    const parsed = JSON.parse(toolCall.arguments.trim() || "{}");
    const entries = Object.entries(parsed).filter(([, value]) => value !== null);
    if (parsed.constructor !== Object || entries.some(([, value]) => typeof value === "object")) return;
    return Object.fromEntries(entries.map(([name, value]) => [name, String(value).toWellFormed()]));
  } catch {
    return;
  }
}

/** A model that was shown no schema names the text as it likes (`content`, `query`), so any one name is taken. */
export function readToolCall(toolCall: ToolCall): Action {
  if (toolCall.id === UNPARSED_CALL.id) return correction("Your tool call was malformed, so nothing was done.");
  const given = argumentsOf(toolCall);
  if (!given) return correction("The arguments must be one JSON object of texts and numbers.");
  const tool = toolCall.name.toLowerCase().replace(/^.*\./s, "").slice(0, 40);
  const verb = Object.hasOwn(VERBS, tool.toUpperCase()) ? VERBS[tool.toUpperCase() as Verb] : undefined;
  if (verb?.ending) {
    const { confidence, ...others } = given;
    const [text = "", ...more] = verb.usage in others ? [others[verb.usage]] : Object.values(others);
    const isClear = !more.length && (text.trim() || verb.ending === "done");
    return isClear ? end(verb.ending, text.trim(), confidence) : correction(`Give ${verb.usage} and confidence.`);
  }
  const { hasBody, hasPath, hasReplacement } = TOOLS[tool as ToolName] ?? {};
  const { path, file, file_path, filename, replacement, ...others } = given;
  const [text, ...more] = Object.values(others);
  const isShort = ((hasBody || hasReplacement) && text === undefined) || (hasReplacement && replacement === undefined);
  if (more.length || isShort) {
    const names = [hasPath !== false && "path", "text", hasReplacement && "replacement"].filter(Boolean);
    return correction(`The arguments of ${tool} are: ${names.join(", ")}.`);
  }
  return call(tool, path ?? file ?? file_path ?? filename ?? ".", text ?? "", hasReplacement && replacement);
}
