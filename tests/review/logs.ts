const CLAIM = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT";

/** Writes a Harbor trial whose agent makes these calls, each `[command, output, exitCode]`, and then claims "done". */
export function writeTrial(dir, name, { task = "Fix it.", answer = "Fixed.", calls = [], reward } = {}) {
  const messages = [...calls, [CLAIM]].flatMap((
    [command, output = "", exitCode = 0],
    at,
  ) => [
    {
      role: "assistant",
      content: at === calls.length ? answer : "",
      tool_calls: [{
        id: `c${at}`,
        type: "function",
        function: { name: "bash", arguments: JSON.stringify({ command }) },
      }],
    },
    { role: "tool", tool_call_id: `c${at}`, content: `${output}\n(exit_code=${exitCode})` },
  ]);
  const result = {
    id: `id-${name}`,
    trial_name: name,
    trial_uri: `trials/${name}`,
    task_name: name.split("__")[0],
    source: "toys",
    agent_info: { name: "toy", model_info: { name: "toy" } },
    verifier_result: reward === undefined ? null : { rewards: { reward } },
  };
  dir.write(`runs/${name}/result.json`, JSON.stringify(result));
  return dir.write(
    `runs/${name}/agent/trajectory.json`,
    JSON.stringify([
      { role: "system", content: `To finish, run: ${CLAIM}` },
      { role: "user", content: task },
      ...messages,
    ]),
  );
}
