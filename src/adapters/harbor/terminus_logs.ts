import { readText } from "../../text/files.ts";
import { valueAt } from "../json.ts";
import type { Step } from "../transcripts/steps.ts";
import { DONE, NO_CLAIM, TERMINUS_CLAIM, type Transcript } from "../transcripts/transcript.ts";

/** Before ATIF, Terminus left each response in a file: `episode-N/response.json` or `.txt`. */
export async function terminusLogs(paths: string[]): Promise<Transcript | undefined> {
  const numberOf = (path: string): number => Number(/episode-(\d+)[\\/]response\.(json|txt)$/.exec(path)?.[1]);
  const files = paths.filter((path) => numberOf(path) >= 0).sort((a, b) => numberOf(a) - numberOf(b));
  if (!files.length) return undefined;
  const steps: Step[] = [];
  let response = "";
  for (const file of files) {
    response = await readText(file);
    steps.push({ calls: keystrokesIn(response).map((input) => ({ name: "bash_command", input })) });
  }
  return { episodeId: "", taskFamily: "", steps, end: TERMINUS_CLAIM.test(response) ? DONE : NO_CLAIM };
}

function keystrokesIn(response: string): unknown[] {
  const tagged = [...response.matchAll(/<keystrokes[^<>]*>(.*?)<\/keystrokes>/gs)].map(([, keys]) => keys);
  try {
    const json = response.slice(response.indexOf("{"), response.lastIndexOf("}") + 1);
    const commands = valueAt(JSON.parse(json), ["commands"]);
    return Array.isArray(commands) ? commands.map((command) => valueAt(command, ["keystrokes"])) : tagged;
  } catch {
    return tagged; // The response is XML, or one of which Terminus could run nothing either.
  }
}
