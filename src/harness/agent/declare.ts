/**
 * A command-line agent, as the user names it.
 *
 * @module
 */
import { InputError, shown } from "../../errors.ts";
import { configHash } from "../../events/ids.ts";
import { isCredential } from "../../host_command.ts";
import type { Model, Prices } from "../../model/model.ts";
import type { Task } from "../task.ts";

export interface Agent {
  /** For `sh`. It is the user's own, and nothing is ever put into it. */
  command: string;
  hasNetwork: boolean;
  env: Record<string, string>;
  /** Tells one agent from another. The command may hold a secret, so journals hold only this. */
  hash: string;
}

// Linux takes at most 128 KiB for one variable. The rest is left for a question and its answer.
const PROMPT_BYTES = 120_000;
const SHORTEST_SECRET = 8;

/** @param variables Each is `NAME`, for the value that it has here, or `NAME=VALUE`. */
export function declareAgent(command: string, hasNetwork = false, variables: string[] = []): Agent {
  if (!command.trim()) throw new InputError("--agent needs a command");
  const env = Object.fromEntries(variables.map((variable) => {
    const [, name, given] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(variable) ?? [];
    // The text is not quoted, in case a key was given here.
    if (!name) throw new InputError("--env takes NAME or NAME=VALUE");
    if (name.startsWith("METACOG_")) throw new InputError(`--env ${name}: metacog sets the METACOG_ variables itself`);
    const value = given ?? Deno.env.get(name);
    if (value === undefined) throw new InputError("a variable that --env names is not set");
    return [name, value];
  }));
  // A key may be replaced in the middle of a campaign. Any other variable may change what the agent does.
  const settings = Object.entries(env).filter(([name]) => !isCredential(name)).sort();
  return { command, hasNetwork, env, hash: configHash([command, hasNetwork, settings]) };
}

/** The task, to be done by this agent in place of our own loop. */
export function withAgent(task: Task, agent: Agent): Task {
  if (task.hooks.length) {
    const advice = "Hooks see only the calls of metacog's own loop. Remove them, or run the task without --agent.";
    throw new InputError(`${task.file}: the hooks of ${shown(task.id)} could not veto what --agent does`, advice);
  }
  if (task.prompt.includes("\0") || new TextEncoder().encode(task.prompt).length > PROMPT_BYTES) {
    const advice = "Put long text in a file of the room.";
    throw new InputError(`${task.file}: a prompt for --agent has at most ${PROMPT_BYTES} bytes, and no NUL`, advice);
  }
  return { ...task, agent, tools: [] };
}

/** The model that the agent calls by itself. We know only its name, its prices and the keys that it was given. */
export function modelOf({ env }: Agent, name: string, prices?: Prices): Model {
  const keys = Object.entries(env).filter(([name, value]) => isCredential(name) && value.length >= SHORTEST_SECRET);
  return {
    name,
    prices,
    isSynthetic: false,
    redact: (text) => keys.reduce((rest, [, key]) => rest.replaceAll(key, "[API key]"), text),
    reply: () => Promise.reject(new Error("a command-line agent calls its model itself")),
  };
}
