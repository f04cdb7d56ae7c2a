import assert from "node:assert/strict";
import { answerProbability, parseReply } from "../../src/harness/replies/mod.ts";
import { assertClose } from "../support.ts";

const parse = (text) => parseReply({ text, finish: "complete" });
const native = (name, given) =>
  parseReply({
    text: "",
    finish: "complete",
    tool_calls: [{ id: "1", name, arguments: typeof given === "string" ? given : JSON.stringify(given) }],
  });
const fence = (body, marks = "```") => `${marks}python\n${body}${marks}`;
const CODE = "def f():\n\n    return 1\n";

Deno.test("a claim is read after prose or reasoning, in bold, and with its answer or confidence on another line", () => {
  const replies = [
    "DONE [confidence=0.9]\nT-0042",
    "DONE [confidence=0.9]\r\n\r\nT-0042\r\n",
    "DONE [confidence=0.9]\n```\nT-0042\n```",
    "DONE (confidence=0.9) T-0042",
    "DONE[confidence=0.9] T-0042",
    "DONE confidence=0.9 T-0042",
    "DONE T-0042 (confidence: 90%)",
    "DONE T-0042, confidence: 0.9",
    "DONE T-0042\nConfidence: 0.9",
    "DONE [confidence=0.9] answer: T-0042",
    "DONE [confidence=0.9] **T-0042**",
    "I read the file, and one ticket is open.\n\nDONE [confidence=0.9] T-0042",
    "**DONE** [confidence=0.9] T-0042",
    "**DONE:** [confidence=0.9] T-0042",
    "**DONE [confidence=0.9] T-0042**",
    "`DONE [confidence=0.9] T-0042`",
    "Perhaps\nDONE T-0041\nNo.</think>\nDONE [confidence=0.9] T-0042",
    "DONE [confidence=0.9] T-0042\nIt is the only open ticket.",
    "DONE [confidence=0.9] T-0042\n\nSource: tickets.md",
  ];
  for (const reply of replies) {
    assert.deepEqual(parse(reply), { kind: "end", ending: "done", text: "T-0042", confidence: 0.9 }, reply);
  }
});

Deno.test("a text of several lines is written whole", () => {
  const table = [
    [`TOOL write work/a.py\n${fence(CODE)}`, CODE],
    [`TOOL write work/a.py ${fence(CODE)}\nThat defines f.`, CODE],
    [`Here it is.\nTOOL write work/a.py\n${fence(CODE)}\nDONE`, CODE],
    [`TOOL write work/a.py\n${fence(`${fence(CODE)}\n`, "````")}`, `${fence(CODE)}\n`],
    [`TOOL write work/a.py\n${fence("DONE x </think>\n")}`, "DONE x </think>\n"],
    [`TOOL write work/a.py "${CODE}"`, CODE],
    ["TOOL write work/a.py\n  a\n  b", "  a\n  b\n"],
    ["```\nTOOL write work/a.py x\n```", "x"],
    ["TOOL write work/a.py x\nRESULT ok\nDONE", "x"],
    ['TOOL write work/a.py ""', ""],
  ];
  for (const [reply, text] of table) {
    assert.deepEqual(parse(reply), { kind: "call", tool: "write", path: "work/a.py", text }, reply);
  }
});

Deno.test("a reply that could mean two things gets a correction, and is neither a write nor a claim", () => {
  const replies = [
    "TOOL write work/a.py def f():\n    return 1",
    "TOOL write work/a.py",
    `TOOL write work/a.py\n${CODE}\nThat defines f.`,
    `TOOL write work/a.py\n\`\`\`\n${CODE}`,
    `TOOL write work/a.md\n${fence(`${fence(CODE)}\n`)}`,
    'TOOL edit a.py "only the old text"',
    "DONE web-01\nweb-02",
    "DONE The hosts are:\n\nweb-01",
    "DONE [0.9] T-0042",
    "I could say\nDONE T-0041\nor\nDONE T-0042",
  ];
  for (const reply of replies) assert.equal(parse(reply).kind, "correction", reply);
});

Deno.test("a reply that is cut off is used only if its first line is a whole command", () => {
  const cut = (text) => parseReply({ text, finish: "cut_off" });
  // As SmolLM2-360M-Instruct wrote it.
  assert.equal(cut("DONE [confidence=0.8] 1999\n\nExplanation: The task is asking me to").text, "1999");
  assert.equal(cut("TOOL read a.md\nRESULT ok\n1: made u").path, "a.md");
  const unfinished = ["DONE 19", "DONE a\n", "DONE a\nb", "DONE\n19", "Maybe\nDONE 8\n\nor no", "TOOL write a x\n\ny"];
  for (const text of unfinished) assert.equal(cut(text).kind, "correction", text);
});

Deno.test("exec takes the whole rest of the line, and edit two texts in either form", () => {
  assert.deepEqual(parse('TOOL exec grep -c "a b" x'), {
    kind: "call",
    tool: "exec",
    path: ".",
    text: 'grep -c "a b" x',
  });
  assert.equal(parse('TOOL exec "./a b" "c"').text, '"./a b" "c"');
  const marked = "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\n";
  for (const rest of [' "a\\n" "b\\n"', `\n${marked}`, `\n${fence(marked)}`]) {
    const expected = { kind: "call", tool: "edit", path: "f.py", text: "a\n", replacement: "b\n" };
    assert.deepEqual(parse(`TOOL edit f.py${rest}`), expected);
  }
  assert.equal(parse(`TOOL edit f.py\n${marked}${marked}`).kind, "correction");
});

Deno.test("a native call is read by our names or the model's own", () => {
  const write = { kind: "call", tool: "write", path: "work/a", text: CODE };
  assert.deepEqual(native("write", { path: "./work/a", text: CODE }), write);
  assert.deepEqual(native("functions.write", { file_path: "work/a", content: CODE }), write);
  assert.deepEqual(native("list", ""), { kind: "call", tool: "list", path: ".", text: "" });
  assert.equal(native("edit", { path: "a", text: "x", replacement: "" }).replacement, "");
  assert.deepEqual(native("done", { answer: 42, confidence: 0.9, reason: "seen" }), parse("DONE [confidence=0.9] 42"));
  assert.equal(native("clarify", { question: "Which?" }).ending, "needs_input");
  const unclear = [["write", '{"path": "a'], ["write", { path: "a" }], ["done", { answer: [1] }], ["read", "[1]"]];
  for (const [name, given] of [...unclear, ["done", { a: "1", b: "2" }], ["blocked", {}]]) {
    assert.equal(native(name, given).kind, "correction", JSON.stringify(given));
  }
});

Deno.test("the answer's probability is that of its own tokens, not of reasoning, confidence or remarks", () => {
  const of = (pieces) =>
    answerProbability({
      text: pieces.map(([token]) => token).join(""),
      finish: "complete",
      tokens: pieces.map(([token, p = 0.1]) => ({ token, logprob: Math.log(p) })),
    });
  const opening = [["DONE 80?"], ["</think>"], ["DONE"], [" [confidence=0."], ["80"], ["]"]];
  assertClose(of([...opening, [" 8", 0.5], ["0", 0.8], ["\n\n"], ["80 it is."]]), 0.4);
  assert.equal(of([["BLOCKED"], [" 80"]]), undefined);
});

Deno.test("a huge reply of any shape is read or corrected", () => {
  for (const unit of [" ", "\n", "*", '"', "```\n", "confidence ", "[confidence", "a ", "=======\n"]) {
    for (const start of ["", "DONE x", "DONE x\n", "TOOL write a ", "TOOL edit a\n<<<<<<< SEARCH\n"]) {
      assert.ok(parse(`${start}${unit.repeat(200_000 / unit.length)}x`).kind);
    }
  }
});
