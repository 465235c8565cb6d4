import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { ROOT } from "../support/board";

export const read = (path: string) => readFileSync(join(ROOT, path), "utf8");

/** Each match of `pattern` in the tracked files that `paths` choose, as `[file, text]`. */
export function grep(pattern: string, ...paths: string[]) {
  const found = execFileSync("git", ["grep", "-IoE", pattern, "--", ...paths], { cwd: ROOT, encoding: "utf8" });
  return found.match(/.+/g).map((line) => line.split(/:(.*)/, 2));
}

export const tokensOf = (page: string) => new MarkdownIt().parse(read(page), {});

/** The names that a forge gives to a page's headings. */
export function anchorsOf(page: string) {
  return tokensOf(page)
    .filter((_, i, tokens) => tokens[i - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
}

export function linksOf(page: string) {
  return tokensOf(page)
    .flatMap((token) => token.children ?? [])
    .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
}
