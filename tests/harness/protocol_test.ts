import assert from "node:assert/strict";
import * as fc from "fast-check";
import { conversationOf } from "../../src/harness/conversation.ts";
import { rulesFor, VERBS } from "../../src/harness/protocol.ts";
import { parseReply } from "../../src/harness/replies/mod.ts";

const parse = (text, finish = "complete") => parseReply({ text, finish });

// Failures recorded by herness: F-0029, F-0033, F-0034.
Deno.test("the prompt offers exactly the verbs that the parser reads", () => {
  const offered = new Set(
    rulesFor({ tools: [], limits: { steps: 5 } }).match(/^[A-Z]+(?= [a-z[])/gm).filter((word) => word.length > 1),
  );
  assert.deepEqual([...offered], ["TOOL", "DONE", "BLOCKED", "CLARIFY"]);
  assert.deepEqual(Object.keys(VERBS), [...offered]);
  const readings = [...offered].map((verb) => parse(`${verb} list`)).map(({ kind, ending }) => ending ?? kind);
  assert.deepEqual(readings, ["call", "done", "blocked", "needs_input"]);
  assert.match(parse("NO-WORK nothing to do").problem, /TOOL, DONE, BLOCKED, CLARIFY/);
});

Deno.test("the prompt offers only granted tools", () => {
  assert.deepEqual(rulesFor({ tools: ["read", "seal"], limits: { steps: 5 } }).match(/^[a-z]+(?= )/gm), [
    "read",
    "seal",
  ]);
});

Deno.test("a confidence is read from its field only, and never guessed", () => {
  const table = [
    ["DONE [confidence=0.9] T-1", "T-1", 0.9],
    ["DONE T-1 [Confidence: 85%]", "T-1", 0.85],
    ["DONE [confidence=0] T-1", "T-1", 0],
    ["DONE [confidence=85] T-1", "T-1", null],
    ["DONE [confidence=high] T-1", "T-1", null],
    ["DONE [confidence=] T-1", "T-1", null],
    ["DONE T-1, I am 90% sure", "T-1, I am 90% sure", null],
    ["DONE 0.5", "0.5", null],
    ["DONE", "", null],
  ];
  for (const [reply, text, confidence] of table) {
    assert.deepEqual(parse(reply), { kind: "end", ending: "done", text, confidence }, reply);
  }
});

Deno.test("the first real line counts, after blank lines, a fence or a think block", () => {
  for (const reply of ["\r\n DONE 7\r\nDONE 8", "```text\nDONE 7\n```", "<think>\nDONE 8\n</think>\nDONE: 7"]) {
    assert.equal(parse(reply).text, "7");
  }
});

Deno.test("arguments may be quoted, and a path has one spelling", () => {
  const table = [
    ["TOOL list", ".", ""],
    ["TOOL read ./a//b.md 20", "a/b.md", "20"],
    ['TOOL search "my notes/" "two words"', "my notes", "two words"],
    ['TOOL write work/a "one\\ntwo"', "work/a", "one\ntwo"],
    ['TOOL write work/a "x","y"', "work/a", '"x","y"'],
  ];
  for (const [reply, path, text] of table) assert.deepEqual([parse(reply).path, parse(reply).text], [path, text]);
});

Deno.test("a reply that cannot be used gets a correction", () => {
  const replies = ["", "I think DONE 7", "DONEX 7", "TOOL", "BLOCKED", "<think>DONE 7", "DONE a\0b"];
  for (const reply of [...replies, 'TOOL write work/a "\\u0000"', `DONE ${"x".repeat(40_000)}`]) {
    assert.equal(parse(reply).kind, "correction", reply.slice(0, 20));
  }
  assert.equal(parse("DONE T-00", "cut_off").kind, "correction");
  assert.equal(parse("DONE T-0042", "filtered").kind, "correction");
});

Deno.test("no mangled reply crashes the parser, or yields a claim or a confidence that it does not hold", async () => {
  const piece = fc.constantFrom(...'DONE|TOOL| |read|[confidence=|0.8|80|]|"|\n|<think>|```|\0|-|x'.split("|"));
  let claims = 0;
  const property = fc.property(fc.constantFrom("", "DONE ", "TOOL "), fc.array(piece), (start, pieces) => {
    const text = start + pieces.join("");
    const action = parseReply({ text, finish: "complete" });
    if (action.ending !== "done") return;
    claims++;
    assert.ok(text.includes("DONE") && text.includes(action.text));
    if (action.confidence != null) assert.ok(text.includes("[confidence=") && action.confidence <= 1);
  });
  await fc.assert(property, { seed: 1, numRuns: 3000 });
  assert.ok(claims > 0);
});

Deno.test("an agent with tools is told to begin with one, by an example that it may really use", () => {
  const opening = (start) =>
    conversationOf([{ kind: "start", prompt: "Count them.", limits: { steps: 5 }, ...start }])[0].content;
  const example = opening({ tools: ["list", "read"] }).match(/Your first reply is a tool call, such as: (.*)$/)[1];
  assert.deepEqual([parse(example).kind, parse(example).path], ["call", "."]);
  assert.match(opening({ tools: ["read"] }), /Your first reply is a tool call\.$/);
  assert.match(opening({ tools: ["list"], settings: { native_tools: true } }), /Your first reply is a tool call\.$/);
  assert.doesNotMatch(opening({ tools: [] }), /first reply/);
});
