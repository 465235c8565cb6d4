// Other people's text in GitHub's and GitLab's Markdown. A backslash does not stop GitHub from making a mention of
// @name or a link of #123, as it looks for those after rendering. Both forges leave code alone, so code is the escape.

/** Control characters, line separators, and the marks that reorder text on the screen. */
const NOT_IN_A_LINE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]+/gu;
const PLAIN_WORD = /^\(?[\p{L}\p{N}]+(?:['-][\p{L}\p{N}]+|[.,]\d+)*\)?[,.:;]?$/u;
/** Plain words that are still made into links: commits, and issues as in GH-12. */
const REFERENCE = /\b(?:[0-9a-f]{7,64}|gh-\d+)\b/i;
const LIST_NUMBER = /^\d+[.)]$/;

const oneLine = (text: string): string => text.replace(NOT_IN_A_LINE, " ").trim();

/** A run of backticks longer than any in `text`. */
function fenceFor(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), least));
}

/** A symbol, path or command as inline code, on one line. */
export function markdownCode(text: string): string {
  const line = oneLine(text);
  if (line === "") return "";
  const fence = fenceFor(line, 1);
  const padding = fence.length > 1 ? " " : "";
  return fence + padding + line + padding + fence;
}

/** A sentence on one line. Its plain words stay as they are, and the others become inline code. */
export function markdownText(text: string): string {
  const stretches: { isPlain: boolean; words: string[] }[] = [];
  for (const [index, word] of oneLine(text).split(/ +/).entries()) {
    const isPlain = PLAIN_WORD.test(word) && !REFERENCE.test(word) && !(index === 0 && LIST_NUMBER.test(word));
    const last = stretches.at(-1);
    if (last?.isPlain === isPlain) last.words.push(word);
    else stretches.push({ isPlain, words: [word] });
  }
  return stretches.map(({ isPlain, words }) => (isPlain ? words.join(" ") : markdownCode(words.join(" ")))).join(" ");
}

/** Lines as they are, in a fenced block. `language` is the caller's own word, such as "cuda". */
export function markdownBlock(text: string, language = ""): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

/** `label` is Markdown already. With no address, or one that is not on the web, it stands alone. */
export function markdownLink(label: string, url: string | null | undefined): string {
  if (!url || !/^https?:\/\//i.test(url) || !URL.canParse(url)) return label;
  const percent = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  const address = new URL(url).href.replace(/[ ()<>`|\\]/g, percent);
  // At the start of a paragraph, "[…]: …" defines a link and shows nothing, even if the bracket is in code.
  return `${label.includes("]:") ? "&#8203;" : ""}[${label}](${address})`;
}

/** A table whose cells are Markdown already. A bar ends a cell even inside code, unless it is escaped. */
export function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}
