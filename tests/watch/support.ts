import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";

/** Writes a session as Claude Code does, with the present time. */
export class Agent {
  id = crypto.randomUUID();

  constructor(folder, cwd) {
    this.path = `${folder}/${this.id}.jsonl`;
    this.cwd = cwd;
    mkdirSync(dirname(this.path), { recursive: true });
  }

  #log(type, message) {
    const line = { parentUuid: null, sessionId: this.id, uuid: crypto.randomUUID(), cwd: this.cwd, type, message };
    appendFileSync(this.path, `${JSON.stringify({ ...line, timestamp: new Date(Date.now() + 1).toISOString() })}\n`);
    return this;
  }

  #respond(block, stop_reason) {
    const usage = { input_tokens: 100, output_tokens: 10 };
    return this.#log("assistant", { id: crypto.randomUUID(), model: "toy", content: [block], stop_reason, usage });
  }

  ask = (content = "PROSE") => this.#log("user", { content });
  handBack = () => this.#respond({ type: "text", text: "PROSE" }, "end_turn");
  interrupt = () => this.ask("[Request interrupted by user]");
  edit = (file = "a.js") => this.call("Edit", { file_path: `${this.cwd}/${file}` });
  run = (command, output = "", isError = false) => this.call("Bash", { command }, output, isError);
  test = (hasPassed) => this.run("pytest | tail", `=== 1 ${hasPassed ? "passed" : "failed"} in 0.01s ===`);

  call(name, input, content = "PROSE", is_error = false) {
    const id = crypto.randomUUID();
    this.#respond({ type: "tool_use", id, name, input }, "tool_use");
    return this.#log("user", { content: [{ type: "tool_result", tool_use_id: id, content, is_error }] });
  }

  /** Really changes a file of the project. */
  write(file, text) {
    Deno.writeTextFileSync(`${this.cwd}/${file}`, text);
    return this.edit(file);
  }
}

/** An environment in which the agents' usual folders are all below `home`. Deno keeps its own cache. */
export function environmentAt(home) {
  const info = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync();
  const unset =
    "CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME XDG_DATA_HOME OPENCODE_DB PI_CODING_AGENT_DIR OPENHANDS_PERSISTENCE_DIR";
  return {
    ...Object.fromEntries(unset.split(" ").map((name) => [name, ""])),
    HOME: home,
    DENO_DIR: JSON.parse(new TextDecoder().decode(info.stdout)).denoDir,
  };
}
