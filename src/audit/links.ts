import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { unescape } from "node:querystring";
import GithubSlugger from "github-slugger";
import MarkdownIt from "markdown-it";
import { matcher } from "./config.ts";
import type { Check, Finding } from "./check.ts";

const MARKDOWN = /\.(md|markdown)$/i;
const EXTERNAL = /^([a-z][a-z\d+.-]*:|\/\/)/i;
const HTML_ATTRIBUTE = /<!--.*?-->|\s(href|src|id|name)\s*=\s*["']([^"']*)["']/gis;
const parser = new MarkdownIt({ html: true });

interface Outline {
  links: { target: string; line: number }[];
  anchors: Set<string>;
}

/** Each link in a Markdown file leads to a file and a heading that a clone would have. Web links are not fetched. */
export const links: Check = async ({ root, files, others }, { config }) => {
  const outlines = new Map<string, Outline>();
  for (const file of files.filter((name) => MARKDOWN.test(name))) {
    outlines.set(file, outlineOf(new TextDecoder().decode(await Deno.readFile(join(root, file)))));
  }
  const known = new Set(["."]);
  for (let path of [...files, ...others]) for (; !known.has(path); path = posix.dirname(path)) known.add(path);
  const exists = (path: string): boolean =>
    known.has(path) || (others.some((other) => path.startsWith(`${other}/`)) && existsSync(join(root, path)));

  const isSkipped = matcher(config.skip_links);
  const documents = [...outlines].filter(([file]) => !isSkipped(file));
  const findings: Finding[] = [];
  let checked = 0;
  for (const [file, outline] of documents) {
    for (const { target, line } of outline.links.filter(({ target }) => !EXTERNAL.test(target))) {
      checked++;
      const [, name = "", anchor = ""] = /^([^?#]*)[^#]*#?(.*)$/s.exec(target)!.map(unescape);
      const path = name ? posix.join(name.startsWith("/") ? "." : posix.dirname(file), name, ".") : file;
      if (!exists(path)) findings.push({ file, line, message: `links to ${name}, which is not in the repository` });
      else if (outlines.get(path)?.anchors.has(anchor.toLowerCase()) === false && !/^L\d+(-L\d+)?$/.test(anchor)) {
        findings.push({ file, line, message: `links to #${anchor}, which is no heading of ${path}` });
      }
    }
  }
  return { checked, summary: `local links: ${checked}; documents: ${documents.length}`, findings };
};

function outlineOf(markdown: string): Outline {
  const outline: Outline = { links: [], anchors: new Set(["", "top"]) };
  const slugger = new GithubSlugger();
  const blocks = parser.parse(markdown, {});
  let line = 1;
  for (const [index, block] of blocks.entries()) {
    if (block.map) line = block.map[0] + 1;
    if (blocks[index - 1]?.type === "heading_open") {
      const words = block.children!.filter(({ type }) => ["text", "code_inline"].includes(type));
      outline.anchors.add(slugger.slug(words.map(({ content }) => content).join("")));
    }
    for (const token of block.children ?? [block]) {
      if (["softbreak", "hardbreak"].includes(token.type)) line++;
      const target = token.attrGet("href") ?? token.attrGet("src");
      if (target !== null) outline.links.push({ target: String(target), line });
      if (!token.type.startsWith("html_")) continue;
      for (const [, attribute = "", value = ""] of token.content.matchAll(HTML_ATTRIBUTE)) {
        if (/^(href|src)$/i.test(attribute)) outline.links.push({ target: value, line });
        else outline.anchors.add(value.toLowerCase());
      }
    }
  }
  return outline;
}
