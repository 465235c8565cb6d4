const PIECE = /(\s)|'([^']*)'|"((?:[^"\\$`]|\\.)*)"|\\(.)|([^\s'"\\|&;<>()$`*?])/suy;

export const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*=/.test(word);

/** A command line's words, quoted as for a POSIX shell. Throws at anything that only a real shell could do. */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let inWord = false;
  for (let at = 0; at < line.length; at = PIECE.lastIndex) {
    if (!inWord && line[at] === "#") at = line.indexOf("\n", at);
    if (at < 0) break;
    PIECE.lastIndex = at;
    const [, space, single, double, escaped, plain] = PIECE.exec(line) ?? refuse(line.slice(at));
    if (escaped === "\n") continue;
    // A line that is indented, starts with a flag or follows only variables goes on from the one before.
    const startsLine = !space && !inWord && line[at - 1] === "\n" && line[at - 2] !== "\\";
    if (startsLine && plain !== "-" && !words.every(isAssignment)) {
      throw new Error("it has a second command on a line of its own: indent the line to go on, or write sh -c '…'");
    }
    const text = single ?? double?.replace(/\\(?:(["\\$`])|\n)/g, "$1") ?? escaped ?? plain ?? "";
    if (!space) words.push(inWord ? words.pop() + text : text);
    inWord = !space;
  }
  return words;
}

function refuse(rest: string): never {
  const special = /^[^'"\\]/.exec(rest)?.[0] ?? /^"(?:[^"\\$`]|\\.)*([$`])/s.exec(rest)?.[1];
  if (special) throw new Error(`no shell reads the "${special}": put it in single quotes, or write sh -c '…'`);
  throw new Error(rest.startsWith("\\") ? "the line ends in a backslash" : "a quote is not closed");
}
