// Short flags say nothing by themselves: Python's `-u` is followed by a script, and pytest's `-p` by a plug-in.
import { looksLikePassword } from "./recognize";

interface Login {
  /** A pattern for the word that names the program, or its command. */
  program: string;
  flag: string;
  means: "--password" | "--user";
  /** Set if the value must touch its flag. The word after mysql's `-p` is a database. */
  isAttached?: true;
}

const LOGINS: Login[] = [
  { program: "curl", flag: "-u", means: "--user" },
  { program: "mysql(?:dump|admin)?|mariadb|7za?", flag: "-p", means: "--password", isAttached: true },
  {
    program: "(?:docker|podman|az|oc|registry|skopeo) login|sshpass|mongo(?:sh|dump|restore)?",
    flag: "-p",
    means: "--password",
  },
  { program: "sqlcmd|unzip|zip|ipmitool", flag: "-P", means: "--password" },
  { program: "redis-cli", flag: "-a", means: "--password" },
];

/** `--codec zip -P 8` names no program. A `name:password` needs no such care. */
const patternOf = ({ program, means }: Login): string =>
  `${means === "--user" ? "" : "(?<! -[\\w-]{1,40}[ =])"}(?<![\\w.-])(?:${program})(?= )`;

/** For one command: the long flag that a short one stands for in it, or else that one itself. */
export function longFlagsIn(words: readonly string[]): (flag: string, value: string, isAttached?: boolean) => string {
  const has = (pattern: string): boolean => new RegExp(pattern).test(words.join(" "));
  const logins = LOGINS.filter((login) => has(patternOf(login)));
  return (flag, value, isAttached = false) => {
    const login = logins.find((one) => one.flag === flag && (isAttached || !one.isAttached));
    const isPassword = flag === "login" ? has("wandb login") : flag === "-p" && !isAttached && looksLikePassword(value);
    return login?.means ?? (isPassword ? "--password" : flag);
  };
}

/** The same in a script. The first group of each is what leads up to the password, and the second is that. */
export const LOGINS_IN_TEXT: RegExp[] = [
  ...LOGINS.map((login) => {
    const { flag, means, isAttached } = login;
    const name = means === "--user" ? `[^\\s:"']+:` : "";
    const lead = `${patternOf(login)}[^\\n|;&]{0,1000}? ${flag}${isAttached ? "" : " ?"}["']?${name}`;
    return new RegExp(`(${lead})((?<=")[^"\\n]+|(?<=')[^'\\n]+|[^\\s"';]+)`, "g");
  }),
  /(\bwandb login (?:--[\w-]+ )*)([\w-]{40,})/g,
];
