import { extname, join } from "node:path";
import { lintSource } from "@secretlint/core";
import { rules as recommended } from "@secretlint/secretlint-rule-preset-recommend";
import { secretLintProfiler } from "@secretlint/profiler";
import { creator as byPattern } from "@secretlint/secretlint-rule-pattern";
import { matcher } from "./config.ts";
import type { Check, Finding } from "./check.ts";

const MAX_FILE_MIB = 32;

// Model providers that secretlint's own rules leave out.
const PATTERNS = [
  { name: "OpenRouter key", patterns: [String.raw`/\bsk-or-v1-[0-9a-f]{64}\b/`] },
  { name: "DeepSeek key", patterns: [String.raw`/\bsk-[0-9a-f]{32}\b/`] },
  { name: "Google API key", patterns: [String.raw`/\bAIza[\w-]{35}(?![\w-])/`] },
];

const RULES = [
  // Without the comment filter, no file can switch the scan off for itself.
  ...recommended.filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
  { id: byPattern.meta.id, rule: byPattern, options: { patterns: PATTERNS } },
];

// It would keep some sixty marks for every file.
secretLintProfiler.setEnabled(false);

/** No file holds a credential. A finding gives the place and the kind, never the scanner's message or the value. */
export const secrets: Check = async ({ root, files }, { config }) => {
  const isSkipped = matcher(config.skip_secrets);
  const scanned = files.filter((file) => !isSkipped(file));
  const findings: Finding[] = [];
  for (const file of scanned) {
    const filePath = join(root, file);
    if ((await Deno.stat(filePath)).size > MAX_FILE_MIB * 2 ** 20) {
      findings.push({ file, message: `is over ${MAX_FILE_MIB} MiB and was not scanned; list it under skip_secrets` });
      continue;
    }
    // Without its zero bytes, a key in a UTF-16 or binary file reads like any other.
    const content = new TextDecoder().decode(await Deno.readFile(filePath)).replaceAll("\0", "");
    const source = { filePath, content, ext: extname(file), contentType: "text" } as const;
    const { messages } = await lintSource({ source, options: { config: { rules: RULES } } });
    for (const { loc, messageId, message } of messages) {
      const kind = PATTERNS.find(({ name }) => messageId === "PATTERN" && message.includes(name))?.name ?? messageId;
      findings.push({ file, line: loc.start.line, message: `holds a credential (${kind})` });
    }
  }
  const summary = `files scanned: ${scanned.length}; skipped: ${files.length - scanned.length}`;
  return { checked: scanned.length, summary, findings };
};
