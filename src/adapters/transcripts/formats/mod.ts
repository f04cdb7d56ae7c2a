import type { Probe } from "../../probe.ts";
import type { Format } from "../transcript.ts";
import { atif } from "./atif.ts";
import { claudeCode } from "./claude_code.ts";
import { codex } from "./codex.ts";
import { geminiCli } from "./gemini_cli.ts";
import { messageList } from "./message_list.ts";
import { miniSweAgent } from "./mini_swe_agent.ts";
import { opencode } from "./opencode.ts";
import { openHands } from "./openhands.ts";
import { pi } from "./pi.ts";
import { sweAgent } from "./swe_agent.ts";

/** The most particular first. That also puts an agent's own file before a conversion of it, which knows less. */
export const FORMATS: Format[] = [
  miniSweAgent,
  sweAgent,
  atif,
  codex,
  claudeCode,
  geminiCli,
  pi,
  openHands,
  opencode,
  messageList,
];

export function formatOf(file: Probe): Format | undefined {
  if (!file.isJson) return opencode.recognises(file) ? opencode : undefined;
  return FORMATS.find(({ opening }) => opening?.test(file.opening)) ??
    FORMATS.find((format) => format.recognises(file));
}
