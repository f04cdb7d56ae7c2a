/**
 * Tells what a shell command does from its words. Nothing is run or expanded.
 *
 * @module
 */

/** One simple command of a line. */
export interface Part {
  action: "read" | "edit" | "check" | "other";
  /** The files that an edit changed, if they can be told. */
  files?: string[];
  /** The operators between it and the next part, such as `&&` or `|`. */
  then: string;
}

const LONGEST = 50_000;
const MOST_PARTS = 200;
// What is never closed runs to the end, so that no text is searched twice.
const HERE_DOCUMENT = /((?<!<)<<-?[ \t]*\\?['"]?([A-Za-z_]\w*)\b[^\n]*).*?(?:\n[ \t]*\2[ \t]*(?=['"]?(?:\n|$))|$)/gs;
const QUOTED = String.raw`'[^']*'?|"[^"\\]*(?:\\.[^"\\]*)*"?|\\.`;
const SIMPLE_COMMAND = new RegExp(
  String.raw`\s*(?:#[^\n]*|((?:[<>]&|&>|[<>]|[^'"\\;&|()<>\n]+|${QUOTED})*))(&&|\|\||.?)`,
  "gs",
);
const WORD = new RegExp(String.raw`\d?>>?&?|&>>?|(?:[^\s'"\\>]+|${QUOTED})+`, "gs");

/** What may stand before the program that does the work. */
const LAUNCHERS = new RegExp(
  "^(?:(?:" + [
    String.raw`\w+=(?:[^\s'"]|'[^']*'|"[^"]*")*`,
    String.raw`if|then|else|do|while|!|\{|time|sudo|env|nice|nohup|exec|xargs|xvfb-run|npx|bunx|uvx|--?[\w=.-]+`,
    String.raw`timeout(?: +-\S+)* +\d\S*`,
    String.raw`(?:uv|poetry|pipenv|pdm|hatch|conda|pixi|coverage) run(?: +(?:-n|--with|--extra|--group) +[^-\s]\S*)*`,
    String.raw`(?:bundle|pnpm|npm|yarn|mise) (?:exec|x)`,
    String.raw`(?:\S*/)?(?:python[\d.]*|py)(?: +-[uB])* +-m`,
  ].join("|") + String.raw`)\s+)*(?:(?!\S*bin/test\s)[^\s'">]*/)?`,
);
const CHECK = new RegExp(
  "^(?:" + [
    String
      .raw`py\.?test|unittest|nose2|tox|jest|vitest|mocha|rspec|phpunit|ctest|gotestsum|bats|npm t|(?:python[\d.]* +)?\S*bin/test`,
    String.raw`(?:go|deno|bun|mix|dotnet|swift|dart|flutter|bazel|rails|playwright|cargo(?: \+\S+)?) (?:test|nextest)`,
    String.raw`(?:node|tsx) (?:\S+ )*?--test`,
    String.raw`(?:python[\d.]* +(?:\S*/)?)?(?:manage\.py test|run_?tests\.py)`,
    String.raw`(?:(?:ba)?sh +(?:\S*/)?)?(?:run[_-]?)?tests?\.sh`,
    // A task runner, with a task that is named for tests.
    String.raw`(?:npm|pnpm|yarn|bun|deno|make|just|task|mise|rake|turbo|nx|composer|mvnw?|gradlew?|sbt)` +
    String
      .raw`(?: +(?:run|task|clean|build|-\S+|(?:-C|-w|-pl|--filter|--prefix) +[^-\s]\S*))* +(?:\S*:)?tests?(?:[:_-][\w:-]+)?`,
    String.raw`(?:mvnw?(?: +(?:clean|-\S+))* verify)`,
  ].join("|") + String.raw`)(?=\s|$)`,
);
const RUNS_NO_TEST = /\s(--(version|help|collect-only|co|list|listTests|no-run|dry-run)|-list|-DskipTests)(\s|$)/;
const READERS =
  /^(cat|head|tail|less|nl|ls|tree|find|fd|grep|egrep|rg|sed|awk|wc|diff|stat|file|pwd|which|jq|sort|uniq|cut|od|xxd|hexdump|strings|git (-C \S+ |--no-pager )*(diff|log|show|status|grep|blame|ls-files))(\s|$)/;
/** Commands that say nothing of what a line is for. */
const INCIDENTAL = /^(cd|echo|printf|export|set|source|true|done|fi|\}|\.|\w+=\S*)(\s|$)/;
const SHELL = /^(?:ba|z)?sh +-\w*c +(['"])(.*)\1/s;
const SCRIPT = /^(python[\d.]*|node|ruby|perl)\s+(-\s|-[ce]\s|<<)/;
const WRITE_IN_SCRIPT = /open\((?:['"]([^'"\n]+)['"]|[^,()\n]{1,200}),\s*['"][wa]|\.write_text\(|writeFileSync\(/g;
/** A line without any of these or a `>` changes no file and runs no test. A leading `\b` would slow the search. */
const MAY_ACT =
  /test|spec|tox|nose2|mocha|phpunit|bats|verify|jest|npm t|patch|python|(sed|perl|tee|cp|mv|rm|git|node)\b/;

/**
 * The parts of a command, in order, without those like `cd` and `echo`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 *
 * const actions = (command: string) => partsOf(command).map(({ action }) => action);
 * assert.deepEqual(actions("cd app && sed -i s/a/b/ x.py && pytest | tail"), ["edit", "check", "read"]);
 * assert.deepEqual(actions("git commit -m 'Run pytest; go test > x'"), ["other"]);
 * ```
 */
export function partsOf(command: string): Part[] {
  const line = (command.includes("<<") ? command.replace(HERE_DOCUMENT, "$1") : command).slice(0, LONGEST).replaceAll(
    "\\\n",
    " ",
  ).trim();
  let mayAct: boolean | undefined;
  const parts: Part[] = [];
  let folder = "";
  for (const [, whole, then = ""] of line.matchAll(SIMPLE_COMMAND).take(MOST_PARTS)) {
    const text = whole?.replace(LAUNCHERS, "");
    if (!text) continue;
    const inner = SHELL.exec(text)?.[2];
    if (inner) {
      parts.push(...partsOf(inner).map((part) => ({ ...part, then: part.then || then })));
      continue;
    }
    if (text.startsWith("cd /")) folder = `${text.slice(3).trim()}/`;
    const previous = parts.at(-1);
    // What `tee` saves of a program's output is a result, and no edit.
    const isSaving = text.startsWith("tee ") && previous?.then === "|" && previous.action !== "read";
    const action = isSaving ? undefined : actionOf(text, command);
    const files = action?.files?.map((file) => /^[/~$]/.test(file) ? file : folder + file);
    if (action) parts.push({ action: action.action, files, then });
    else if (previous) previous.then += then;
    if (action?.action === "other" && then && !(mayAct ??= line.includes(">") || MAY_ACT.test(line))) break;
  }
  return parts;
}

function actionOf(text: string, command: string): Omit<Part, "then"> | undefined {
  if (CHECK.test(text)) return { action: RUNS_NO_TEST.test(text) ? "other" : "check" };
  const files = filesChangedBy(text, command)?.filter((file) =>
    !/^\/dev\/|\.(log|out|bak|orig|pyc|s?o)$/.test(file ?? "")
  );
  if (files?.length) return { action: "edit", files: files.includes(undefined) ? undefined : files as string[] };
  return INCIDENTAL.test(text) ? undefined : { action: READERS.test(text) ? "read" : "other" };
}

/** The files that a patch names, in the formats of Codex and of `diff`. */
export function filesInPatch(patch: string): string[] {
  return [...patch.matchAll(/(?:\*\*\* (?:Add|Update|Delete) File:|^\+\+\+) +([^\s\\]+)/gm)].map(([, file]) => file!);
}

/** A file that cannot be told is undefined. */
function filesChangedBy(text: string, command: string): (string | undefined)[] | undefined {
  if (/^(apply_?patch|patch|git (apply|am))\b(?!.*--(check|dry-run|stat))/.test(text)) {
    const files = filesInPatch(command);
    return files.length ? files : [undefined];
  }
  if (SCRIPT.test(text)) return [...command.matchAll(WRITE_IN_SCRIPT)].map(([, file]) => file);
  if (/^git (stash (pop|apply)|reset --hard)/.test(text)) return [undefined];
  // Where another program's output is saved, it is a result and no edit.
  if (!/^(cat|echo|printf|sed|awk|head|tail|perl|tee|cp|mv|rm|git)\b/.test(text)) return undefined;

  const words = (text.match(WORD) ?? []).map((word) => word.replace(/['"]/g, ""));
  const isRedirect = (word = ""): boolean => /^(\d?>|&>|<<-?$)/.test(word);
  const redirected = words.filter((_, index) => /^1?>>?$/.test(words[index - 1] ?? ""));
  const [program, ...operands] = words.filter((word, index) =>
    !/^[-<]|^$/.test(word) && !isRedirect(word) && !isRedirect(words[index - 1])
  );
  if (/^(sed|perl) (.*\s)?(-[a-zA-Z0]{0,3}i|--in-place)/s.test(text) && words.some((word) => /^-\S*i/.test(word))) {
    return operands.length > 1 ? operands.slice(text.includes(" -e ") ? -1 : 1) : [undefined];
  }
  if (program === "tee") return operands;
  if (program === "cp" || program === "mv") return operands.slice(-1);
  // What is removed with all that it holds is most often a build or a cache.
  if (program === "rm") return /\s-\w*r/.test(text) ? undefined : operands.filter((file) => /\.\w+$/.test(file));
  if (program !== "git") return redirected;
  const restores = /^git ((mv|rm|restore|checkout (\S+ )?--) (?!.*--(staged|cached))|checkout \S*\.[a-z]*(\s|$))/;
  return restores.test(text) ? operands.slice(1) : undefined;
}
