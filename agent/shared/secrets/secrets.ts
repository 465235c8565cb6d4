import { escape } from "node:querystring";
import { isFlag, isSecret, isSecretInProse, looksRandom, TOKEN_SHAPES } from "./recognize";

const MASK = "***";

/** Puts a secret's stand-in in its place. */
type Hide = (secret: string) => string;

const VALUE = /^(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'&;,(){}]+))/;
/** A name, and what joins it to its value: `--token x`, `TOKEN=x`, `"token": "x"`, `Authorization: Bearer x`. */
const NAMING = /(?<![\w.-])([\w.-]{3,80})(["']? ?[=:] ?| +)((?:Bearer|Basic|token) +(?=\w))?/gi;
const URL_PASSWORD = /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/]+(?=@)/g;
const URL_USER = /(?<=https?:\/\/)[^\s/:@]+(?=(?::x-oauth-basic|:)?@)/g;
/** These take `name:password`. A container's `--user 1000:1000` has none. */
const LOGIN_FLAG = /^--((proxy-)?user|(basic-)?auth|creds|credentials)$/;
const LOGIN_PASSWORD = /(?<=^[^:]+:)(?!\d+$).+/s;
/** Only curl's `-u` is known to be one: Python's is followed by a script. */
const LOGIN_IN_TEXT = /(\bcurl\b[^\n|;&]{0,1000}? (?:-u|--user) ?["']?[^\s:"']+:)(?!\$)([^\s"']+)/g;
/** Shorter values turn up everywhere by chance. */
const MIN_SEARCHED = 4;
const ORDINARY_WORD = /^([a-z]{1,9}|\d{1,5})$/i;

/** Hides what a text itself shows to be secret. */
function hideInText(text: string, hide: Hide): string {
  let result = "";
  let done = 0;
  for (const { 0: whole, 1: name = "", 2: joint = "", index } of text.matchAll(NAMING)) {
    const start = index + whole.length;
    if (index < done || (!joint.trim() && !name.startsWith("--"))) continue;
    const [, double, single, bare] = VALUE.exec(text.slice(start, start + 8192)) ?? [];
    const value = double ?? single ?? bare ?? "";
    if (!joint.trim() && isFlag(bare ?? "")) continue;
    if (!(joint === "=" || !joint.trim() ? isSecret : isSecretInProse)(name, value)) continue;
    const from = bare === undefined ? start + 1 : start;
    result += text.slice(done, from) + hide(value);
    done = from + value.length;
  }
  return (result + text.slice(done))
    .replace(LOGIN_IN_TEXT, (_, before: string, password: string) => before + hide(password))
    .replace(URL_USER, (user) => (looksRandom(user) ? hide(user) : user))
    .replace(URL_PASSWORD, (password) => (password.startsWith("$") ? password : hide(password)))
    .replace(TOKEN_SHAPES, (token) => hide(token));
}

/** Here a value ends where its word does, whatever characters it has. */
function hideInWords(words: readonly string[], hide: Hide): string[] {
  const isCurl = words.some((word) => /(^|\/)curl$/.test(word));
  return words.map((word, i) => {
    const flag = isCurl && words[i - 1] === "-u" ? "--user" : (words[i - 1] ?? "");
    if (/^--?[\w.-]+$/.test(flag) && !isFlag(word) && isSecret(flag, word)) return hide(word);
    if (LOGIN_FLAG.test(flag) && word.includes(":")) return word.replace(LOGIN_PASSWORD, (password) => hide(password));
    const [, name, value = ""] = /^([\w.-]+)=(.*)$/s.exec(word) ?? [];
    // With a space in it, a word that starts with a variable is more likely a script for a shell.
    const isWhole = name && (name.startsWith("-") || !/\s/.test(value) || words.includes("env"));
    return isWhole && isSecret(name, value) ? `${name}=${hide(value)}` : hideInText(word, hide);
  });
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
    const values = [...found].flatMap((value) => [value, escape(value)]);
    const searched = values.filter((value) => value.length >= MIN_SEARCHED);
    this.all = patternOf(searched);
    this.distinct = patternOf(searched.filter((value) => !ORDINARY_WORD.test(value)));
  }

  /** For a command line. */
  inWords(words: readonly string[]): string[] {
    return hideInWords(words, () => MASK).map((word) => this.inNames(word));
  }

  /** For what a program or a tool printed. */
  inText(text: string): string {
    return hideInText(text.replace(this.all, MASK), () => MASK);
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
