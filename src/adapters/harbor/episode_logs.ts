/**
 * Reads the agents that leave each response in a file of its own: `episode-N/response.json` or `.txt`.
 *
 * @module
 */
import { readText } from "../../text/files.ts";
import { valueAt } from "../json.ts";
import { plainPath } from "../names.ts";
import { conversationOf, messageSchema } from "../transcripts/chat.ts";
import { DONE, NO_CLAIM, type ReadContext, TERMINUS_CLAIM, type Transcript } from "../transcripts/transcript.ts";

export async function episodeLogs(paths: string[], context: ReadContext): Promise<Transcript | undefined> {
  const numberOf = (path: string): number =>
    Number(/episode-(\d+)[\\/]response\.(json|txt)$/.exec(plainPath(path))?.[1]);
  const files = paths.filter((path) => numberOf(path) >= 0).sort((a, b) => numberOf(a) - numberOf(b));
  if (!files.length) return undefined;
  const responses: string[] = [];
  for (const file of files) responses.push(await readText(file));

  const messages = responses.map(jsonIn).map((json) => valueAt(json, ["choices", "0", "message"]) ?? json)
    .flatMap((json) => messageSchema.safeParse(json).data ?? []).filter(({ role }) => role === "assistant");
  if (messages.length) return { episodeId: "", taskFamily: "", ...conversationOf(messages, context) };

  // Before ATIF, Terminus did so too. Its second version needs the claim twice.
  const times = responses.at(-1)!.includes("is_task_complete") ? 1 : 2;
  const isDone = responses.slice(-times).filter((response) => TERMINUS_CLAIM.test(response)).length === times;
  const steps = responses.map((message) => ({
    message,
    calls: keystrokesIn(message).map((input) => ({ name: "bash_command", input })),
  }));
  return { episodeId: "", taskFamily: "", steps, end: isDone ? DONE : NO_CLAIM };
}

function keystrokesIn(response: string): unknown[] {
  const commands = valueAt(jsonIn(response), ["commands"]);
  if (Array.isArray(commands)) return commands.map((command) => valueAt(command, ["keystrokes"]));
  return [...response.matchAll(/<keystrokes[^<>]*>(.*?)<\/keystrokes>/gs)].map(([, keys]) => keys);
}

function jsonIn(response: string): unknown {
  try {
    return JSON.parse(response.slice(response.indexOf("{"), response.lastIndexOf("}") + 1));
  } catch {
    return undefined; // The response is XML, or one of which the agent could run nothing either.
  }
}
