// What counts as a secret. An ordinary argument taken for one would give two tests one name, so both the name and the
// value have to agree: `--hf-token x7Kq…` is one, and `--eos-token '</s>'`, `--max-tokens 128` and `--sort-key id` are not.

const PASSWORD_NAME =
  /(password|passwd|passphrase|secret|authorization|(api|access|secret|private|licen[cs]e|account|subscription|signing|encryption)_?key)$|(db|user|admin|root|proxy|smtp|mysql|pg|redis|ssh|ftp|store)_?(pass|pwd)$/;
const TOKEN_NAME = /token$/;
/** A language model's or a parser's token. */
const WORD_TOKEN_NAME =
  /(^|_)(eos|bos|eot|pad|unk|sep|cls|mask|start|stop|end|per|next|first|last|max|min|num|n|special|image|video|audio|blank|prefix|suffix|split|placeholder|initializer)_?token$/;
const DOUBTFUL_NAME =
  /(^|_)(key|auth|bearer|credentials?|creds|pat|pass|pwd?|cookies?|sig|signature|secrets|passwords|api_?keys|jwt|session_?id|licen[cs]e|webhook(_url)?)$/;
/** `--pass forward` chooses a test. No such choice mixes letters, digits and signs as a password does. */
const SHORT_PASSWORD_NAME = /(^|_)(pass|pwd?)$/;
const MIXED_VALUE = /^(?=.*[A-Za-z])(?=.*\d).*[!@#$%^&]/s;
/** SECRET_KEY_BASE and GH_TOKEN_READ hold one. SECRET_NAME and TOKEN_ID only say which. */
const QUALIFIED_VARIABLE =
  /^(?!.*_(FILE|PATH|DIR|NAME|IDS?|URL|ARN)$)([A-Z\d]+_)*(PASSWORD|SECRET|TOKEN|API_?KEY)_[A-Z\d_]+$/;
/** `--use-auth-token` and `--no-password` are switches, and the word after them is another argument. */
const SWITCH_NAME = /^(no|use|with|without|ask|prompt|show|print|skip|require|enable|disable|has|is|needs?)_/;

const PLAIN_VALUE = /^(true|false|yes|no|on|off|none|null|[01]|\*+)?$/i;
/** A shell has yet to put the value there. */
const REFERENCE = /^\$([A-Z_][A-Z\d_]*$|[{(]|$)/;
const FILE_VALUE = /^(\.{1,2}|~)\/|^(\/[a-z0-9_.-]+){2,}$|\.(json|txt|pem|key|ya?ml|toml|cfg|ini|env|bin|dat)$/;

/** The tokens that announce themselves, at their real lengths: `hf_model` and `sk-learn` are names. */
export const TOKEN_SHAPES = new RegExp(
  [
    /\b(?:hf_[A-Za-z0-9]{34,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|rb[ap]_[0-9a-f]{64})\b/,
    /\b(?:gl(?:pat|cbt|ptt|dt|rt|soat|agent)|nvapi|xox[abeprs]|xapp|pypi|tskey)-(?=[\w-]*[A-Z])[\w-]{20,}/,
    // A stream-K kernel may start so too, but its name is of short words.
    /\b(?:[sr]k|npm|gsk|r8|xai|pplx|glsa|dckr_pat|wandb_v1)[-_](?=[\w-]{0,99}[A-Za-z0-9]{20})(?=[\w-]{0,99}[A-Z])[\w-]{24,}/,
    /\b(?:sk-|dapi|dop_v1_|shpat_|lsv2_pt_)[0-9a-f]{32,}|\b(?:ya29|hvs|SG\.[\w-]{22})\.[\w-]{24,}|\bAKCp\w{60,}/,
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{35}/,
    /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+/,
    /(?<=hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]+/,
    /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s)[\w\s+/=]{40,}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** As a generator makes them: a long stretch of letters and digits that is not a word with a number at its end. */
export function looksRandom(value: string): boolean {
  const stretches = value.match(/[A-Za-z0-9+/]{12,}/g) ?? [];
  return stretches.some((stretch) => /\d[A-Za-z]|[A-Z]{4}\d{3}/.test(stretch)) || /^[0-9a-f-]{32,}$/i.test(value);
}

const shareOf = (pattern: RegExp, word: string): number => (word.match(pattern) ?? []).join("").length / word.length;

/**
 * Whether a word that nothing else marks was drawn by lot from both cases: it has few syllables, many characters, and changes case often.
 * Hexadecimal is left alone, since commits and checksums are ordinary arguments.
 */
export function isGenerated(word: string): boolean {
  const isMixed = shareOf(/[A-Z]/g, word) >= 0.2 && shareOf(/[a-z]/g, word) >= 0.2 && shareOf(/[_/-]/g, word) < 0.13;
  const isSpoken = shareOf(/[A-Z]?(?=[a-z]{0,2}[aeiouy])[a-z]{3,}|[A-Z][aeiou][a-z]|\d+x(?=\d)/g, word) >= 0.38;
  const changes = word.match(/[A-Z]+|[a-z]+|\d+/g)?.length ?? 0;
  const isVaried = changes >= word.length * 0.47 && new Set(word).size >= Math.min(word.length, 40) * 0.62;
  return isMixed && isVaried && !isSpoken && !word.includes("_Z");
}

/** `-p` is as often a precision or a port, and no such choice looks like this. */
export function looksLikePassword(value: string): boolean {
  return MIXED_VALUE.test(value) && !/[\s*]/.test(value) && !REFERENCE.test(value);
}

/** Whether the word after a flag is another flag. One generated token in 64 starts with a dash too. */
export function isFlag(word: string): boolean {
  const isToken = /^[\w-]{20,}={0,2}$/.test(word) && /[A-Z]/.test(word) && /\d[A-Za-z]|[a-z][A-Z]{2}/.test(word);
  return word.startsWith("-") && !isToken;
}

/** `hfToken`, `--hf-token` and `model.hf.token` all end in `hf_token`. */
function inSnakeCase(name: string): string {
  const parted = name.replace(/^-+/, "").replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, "_");
  return parted.toLowerCase();
}

/** Whether a flag, variable or setting of this name holds a secret when it has this value. */
export function isSecret(name: string, value: string): boolean {
  if (PLAIN_VALUE.test(value) || REFERENCE.test(value) || FILE_VALUE.test(value)) return false;
  // A connection string's password, or the shell's working directory.
  if (/^pwd$/i.test(name)) return !/^(\/|[A-Za-z]:[\\/])/.test(value);
  const words = inSnakeCase(name);
  if (PASSWORD_NAME.test(words)) return !SWITCH_NAME.test(words) || looksRandom(value);
  if (SHORT_PASSWORD_NAME.test(words) && MIXED_VALUE.test(value)) return true;
  if (TOKEN_NAME.test(words)) {
    if (WORD_TOKEN_NAME.test(words) || /^[<[].*[>\]]$|^-?[\d.]{1,7}$/.test(value)) return false;
    return SWITCH_NAME.test(words) ? looksRandom(value) : value.length >= 6;
  }
  // A variable such as DEPLOY_KEY is seldom anything else.
  if (/^[A-Z\d_]+_KEY$/.test(name) && !/(SORT|CACHE|PRIMARY|PARTITION|PUBLIC)_KEY$/.test(name))
    return value.length >= 8;
  return (DOUBTFUL_NAME.test(words) || QUALIFIED_VARIABLE.test(name)) && looksRandom(value);
}

/** The same in running text, where "unexpected token: endif" gives nothing away. */
export function isSecretInProse(name: string, value: string): boolean {
  return isSecret(name, value) && (looksRandom(value) || PASSWORD_NAME.test(inSnakeCase(name)));
}
