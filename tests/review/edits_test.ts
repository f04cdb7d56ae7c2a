import assert from "node:assert/strict";
import { editsOf } from "../../src/review/edits.ts";

const shell = (input, more) => ({ input, args: { command: input }, edited: "code", ...more });
const tool = (args) => ({ input: "", args, files: ["a.py"], edited: "code" });
const edits = (...calls) => editsOf(calls.map((call, at) => ({ ...call, call: at + 1 })), 30);
const shown = (...calls) => edits(...calls).map(({ file, lines }) => [file, ...lines]);

Deno.test("an editing tool's call becomes a diff, however it names its arguments", () => {
  const [before, after] = ["a\nb\n", "a\nc\n"];
  for (
    const args of [
      { old_string: before, new_string: after },
      { oldString: before, newString: after },
      { old_str: before, new_str: after },
      { edits: [{ oldText: before, newText: after }] },
    ]
  ) assert.deepEqual(shown(tool(args)), [["a.py", " a", "-b", "+c"]]);
  assert.deepEqual(shown(tool({ content: "x\n@@ -1 +1 @@\n" })), [["a.py", "+x", "+@@ -1 +1 @@"]]);
});

Deno.test("a patch keeps its lines, and the command around it", () => {
  assert.deepEqual(
    shown(shell("apply_patch <<E\n*** Begin Patch\n*** Update File: a.py\n@@\n-b\n+c\n*** End Patch\nE")),
    [
      ["", "$apply_patch <<E", "@*** Update File: a.py", "@@@", "-b", "+c", "$E"],
    ],
  );
});

Deno.test("here-documents become files, and the command's other edits stay", () => {
  const command = "cd src && cat > a.py <<'EOF'\nx\n\ny\nEOF\nsed -i s/x/z/ b.py\ncat <<E >> c.py\nw\nE\necho done";
  assert.deepEqual(shown(shell(command)), [["a.py", "+x", "+", "+y"], ["", "$sed -i s/x/z/ b.py"], ["c.py", "+w"]]);
  assert.deepEqual(shown(shell("cat <<E | python3 > a.py\nx\nE")), [["", "$cat <<E | python3 > a.py", "$x", "$E"]]);
});

Deno.test("a whole file is compared with what was read before its first edit, and replaces earlier edits", () => {
  const [read, write] = [
    shell("cat a.py", { edited: null, output: "a\nb" }),
    (text) => shell(`cat > a.py <<E\n${text}\nE`),
  ];
  const [first, last] = edits(read, write("a\nx"), write("a\nc"));
  assert.deepEqual([first.isReplaced, last.isReplaced, last.lines], [true, false, [" a", "-b", "+c"]]);
  assert.deepEqual(edits(write("a\nb"), read, write("a\nc"))[1].lines, ["+a", "+c"]);
  assert.equal(edits(write("a"), { ...write("b"), is_error: true })[0].isReplaced, false);
});
