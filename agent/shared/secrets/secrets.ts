import { createHash } from "node:crypto";
import { escape } from "node:querystring";
import { LOGINS_IN_TEXT, longFlagsIn } from "./logins";
import { isFlag, isGenerated, isSecret, isSecretInProse, looksRandom, TOKEN_SHAPES } from "./recognize";

const MASK = "***";

/** Puts a secret's stand-in in its place. */
type Hide = (secret: string) => string;

/** Within a script's double quotes, JSON's own are escaped. */
const VALUE = /^(\\"|"|')([^\n]*?)(?<!\\)\1|^[^\s"'&;,(){}]+/;
/** A name, and what joins it to its value: `--token x`, `TOKEN=x`, `"token": "x"`, `Authorization: Bearer x`. */
const NAMING =
  /(?<![\w.-])([\w.-]{3,80})((?:\\?["'])? {0,20}[=:] {0,20}| +)((?:Bearer|Basic|token|Api-?Key|Key|OAuth|Negotiate|NTLM|SSWS) +(?=\w))?/gi;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,200}:)(?:[^\s/]+|(?!\d+\/)[\w+/]{40})(?=@)|(?<=\w:)[^\s:]+(?=@tcp\()/g;
const URL_USER = /(?<=:\/\/)[^\s/:@]+(?=(?::x-oauth-basic|:)?@)/g;
const COOKIES = /(?<=\bCookie: ?)[\w.-]+=(?!\$)[^\n"']+/gi;
/** These take `name:password`. A container's `--user 1000:1000` has none. */
const LOGIN_FLAG = /^--((proxy-)?user|(basic-)?auth|creds|credentials)$/;
const LOGIN_PASSWORD = /(?<=^[^:]+:)(?!\d+$|\$[A-Z{(]).+/s;
/** A whole word or value, and not a part of a path or a file's name. */
const LONG_WORD = /(?<![\w+/.-])[\w+-][\w+/-]{23,}={0,2}(?![\w+/-]|\.\w)/g;
/** Shorter values turn up everywhere by chance. */
const MIN_SEARCHED = 4;
const ORDINARY_WORD = /^([a-z]{1,9}|\d{1,5})$/i;

/** Hides what a text itself shows to be secret. After a colon, `isNamed` decides. */
function hideInText(text: string, hide: Hide, isNamed = isSecretInProse): string {
  let result = "";
  let done = 0;
  for (const { 0: whole, 1: name = "", 2: joint = "", index } of text.matchAll(NAMING)) {
    const start = index + whole.length;
    if (index < done || (!joint.trim() && !name.startsWith("--"))) continue;
    const [bare = "", quote = "", value = bare] = VALUE.exec(text.slice(start, start + 8192)) ?? [];
    if (!joint.trim() && isFlag(bare)) continue;
    const from = start + quote.length;
    const isLogin = LOGIN_FLAG.test(name) && value.includes(":");
    if (!isLogin && !(joint === "=" || !joint.trim() ? isSecret : isNamed)(name, value)) continue;
    result += text.slice(done, from) + (isLogin ? value.replace(LOGIN_PASSWORD, hide) : hide(value));
    done = from + value.length;
  }
  const unlessReference = (value: string): string => (value.startsWith("$") ? value : hide(value));
  return LOGINS_IN_TEXT.reduce(
    (rest, login) => rest.replace(login, (_, before: string, password: string) => before + unlessReference(password)),
    result + text.slice(done),
  )
    .replace(URL_USER, (user) => (looksRandom(user) ? hide(user) : user))
    .replace(URL_PASSWORD, unlessReference)
    .replace(COOKIES, hide)
    .replace(TOKEN_SHAPES, hide);
}

/** An argument is no prose: `"token": "x"` or a header's `Token: x` means what it says. `a.py::test_token:x` does not. */
const isSecretInArgument = (name: string, value: string): boolean => !value.startsWith(":") && isSecret(name, value);

/** Here a value ends where its word does, whatever characters it has. */
function hideInWords(words: readonly string[], hide: Hide): string[] {
  const hideAs = (flag: string, value: string): string | undefined => {
    if (isSecret(flag, value)) return hide(value);
    return LOGIN_FLAG.test(flag) && value.includes(":") ? value.replace(LOGIN_PASSWORD, hide) : undefined;
  };
  const asLongFlag = longFlagsIn(words);
  return words.map((word, i) => {
    const flag = asLongFlag(words[i - 1] ?? "", word);
    const apart = /^--?[\w.-]+$/.test(flag) && !isFlag(word) ? hideAs(flag, word) : undefined;
    if (apart !== undefined) return apart;
    const [, short = "", rest = ""] = /^(-[A-Za-z])(.+)$/s.exec(word) ?? [];
    const attached = hideAs(asLongFlag(short, rest, true), rest);
    if (attached !== undefined) return short + attached;
    const [, name, value = ""] = /^([\w.-]+)=(.*)$/s.exec(word) ?? [];
    // With a space in it, a word that starts with a variable is more likely a script for a shell.
    const isWhole = name && (name.startsWith("-") || !/\s/.test(value) || words.includes("env"));
    const assigned = isWhole ? hideAs(name, value) : undefined;
    if (assigned !== undefined) return `${name}=${assigned}`;
    return hideInText(word, hide, /["']\s*:|^[\w-]+: /.test(word) ? isSecretInArgument : isSecretInProse);
  });
}

/** Only its form makes such a word a secret, and it may as well be a data set's id. The hash keeps two targets apart. */
function hideGenerated(text: string): string {
  return text.replace(LONG_WORD, (word) =>
    isGenerated(word) ? MASK + createHash("sha256").update(word).digest("hex").slice(0, 6) : word,
  );
}

function patternOf(values: string[]): RegExp {
  const sources = values
    .toSorted((a, b) => b.length - a.length)
    .map((value) => (ORDINARY_WORD.test(value) ? `\\b${value}\\b` : value.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")));
  return new RegExp(sources.join("|") || "(?!)", "g");
}

/** The secrets that a program is given, in its arguments or its variables, and the ways to keep them out of a result. */
export class Secrets {
  private readonly all: RegExp;
  /** Without the passwords that are also words, as `postgres` is: those may well stand for something else. */
  private readonly distinct: RegExp;

  constructor(command: readonly string[] = [], environment: NodeJS.ProcessEnv = process.env) {
    const found = new Set<string>();
    const note: Hide = (secret) => (found.add(secret), MASK);
    hideInWords(command, note);
    for (const [name, value = ""] of Object.entries(environment)) {
      if (isSecret(name, value)) note(value);
      else hideInText(value, note);
    }
    const values = [...found].flatMap((value) => [value, escape(value), JSON.stringify(value).slice(1, -1)]);
    const searched = [...new Set(values)].filter((value) => value.length >= MIN_SEARCHED);
    this.all = patternOf(searched);
    this.distinct = patternOf(searched.filter((value) => !ORDINARY_WORD.test(value)));
  }

  /** For a command line. */
  inWords(words: readonly string[]): string[] {
    return hideInWords(words, () => MASK).map((word) => hideGenerated(this.inNames(word)));
  }

  /** For what a program or a tool printed. */
  inText(text: string): string {
    return hideGenerated(hideInText(text.replace(this.all, MASK), () => MASK));
  }

  /** For symbols, paths and names, by which findings are told apart: nothing is guessed there. */
  inNames(text: string): string {
    return text.replace(this.distinct, MASK);
  }

  /** For source code, where `token = next(…)` is no secret. */
  inSource(line: string): string {
    return this.inNames(line).replace(TOKEN_SHAPES, MASK);
  }
}
