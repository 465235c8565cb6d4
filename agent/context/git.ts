import { ask } from "../shared/programs";
import { SOURCE_NAME } from "./source-name";

/** Git's answer, or undefined if there is no git, no checkout or no answer. */
async function git(...args: string[]): Promise<string | undefined> {
  return (await ask("git", ["--no-optional-locks", ...args])) || undefined;
}

export function checkoutRoot(): Promise<string | undefined> {
  return git("rev-parse", "--show-toplevel");
}

export function originUrl(): Promise<string | undefined> {
  return git("config", "--get", "remote.origin.url");
}

export async function originDefaultBranch(): Promise<string | undefined> {
  return (await git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"))?.replace("refs/remotes/origin/", "");
}

/** Files that only a build tree or a Python environment has at its top. What lies below them is generated. */
const GENERATED_TREE = /^(.+\/)(CMakeCache\.txt|build\.ninja|config\.status|pyvenv\.cfg|conda-meta\/history)$/;
const GENERATED_FILE = /(^|\/)(CMakeFiles|node_modules|site-packages|\.ipynb_checkpoints)\//;

/** In words, one way in which the working tree differs from HEAD. Undefined if it does not. */
export async function firstChange(withUntracked: boolean): Promise<string | undefined> {
  const status = await ask("git", ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]);
  if (status === undefined) return "git cannot tell whether files have changed";
  if (status) return `${status.split("\n")[0]?.slice(3)} has uncommitted changes`;
  if (!withUntracked) return undefined;
  const others =
    (await git("ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/"))?.split("\0") ?? [];
  const trees = others.flatMap((path) => GENERATED_TREE.exec(path)?.[1] ?? []);
  const source = others.find(
    (path) => SOURCE_NAME.test(path) && !GENERATED_FILE.test(path) && !trees.some((tree) => path.startsWith(tree)),
  );
  return source && `${source} is not tracked by git`;
}

/** The remote that a branch follows, else origin, else any. Undefined in a repository that has none. */
export async function remoteOf(branch: string): Promise<string | undefined> {
  const [all = "", followed] = await Promise.all([git("remote"), git("config", "--get", `branch.${branch}.remote`)]);
  const remotes = all.split("\n").filter(Boolean);
  return [followed, "origin", ...remotes].find((name) => name && remotes.includes(name));
}

/** Whether a remote's address ends in a forge's `owner/name`. */
export async function isRemoteFor(remote: string, repository: string | undefined): Promise<boolean> {
  const url = (await git("config", "--get", `remote.${remote}.url`)) ?? "";
  const path = url.replace(/(\.git)?\/?$/, "").replaceAll(":", "/");
  return repository !== undefined && path.toLowerCase().endsWith(`/${repository.toLowerCase()}`);
}

export async function contains(ref: string, commit: string): Promise<boolean> {
  return (await ask("git", ["merge-base", "--is-ancestor", "--", commit, ref])) !== undefined;
}

export interface Commit {
  sha: string;
  committedAt: string;
  parents: string[];
}

/** Reads the commit object itself, which names its parents even in a shallow clone. */
export async function readCommit(revision: string): Promise<Commit | undefined> {
  if (revision.startsWith("-")) return undefined;
  const sha = await git("rev-parse", "--verify", "--quiet", `${revision}^{commit}`);
  const header = sha && (await git("cat-file", "commit", sha))?.split("\n\n")[0];
  const seconds = header && /^committer .* (\d{1,11}) [+-]\d+$/m.exec(header)?.[1];
  if (!seconds) return undefined;
  const parents = header.match(/(?<=^parent )\w+$/gm) ?? [];
  return { sha, committedAt: new Date(Number(seconds) * 1000).toISOString(), parents };
}

/**
 * The branch that is checked out. A detached HEAD takes the name of a branch whose tip it is, or else "HEAD", which no
 * branch can be called: left without a name, an old or foreign commit would pass for the default branch.
 */
export async function currentBranch(defaultBranch: string | undefined): Promise<string | undefined> {
  const shorten = (ref: string): string => ref.replace(/^refs\/(heads|remotes\/origin)\//, "");
  const attached = await git("symbolic-ref", "--quiet", "HEAD");
  if (attached) return shorten(attached);
  if (!(await git("rev-parse", "--verify", "--quiet", "HEAD"))) return undefined;
  const tips = await git(
    "for-each-ref",
    "--points-at=HEAD",
    "--format=%(refname)",
    "refs/heads",
    "refs/remotes/origin",
  );
  const names = (tips?.split("\n") ?? []).map(shorten).filter((name) => name !== "HEAD");
  return names.find((name) => name === defaultBranch) ?? names[0] ?? "HEAD";
}

/** The checkout's files, relative to its root: tracked ones, submodules' too, and new ones that are not ignored. */
export async function listFiles(root: string): Promise<string[]> {
  const lists = await Promise.all([
    git("-C", root, "ls-files", "-z", "--recurse-submodules"),
    git("-C", root, "ls-files", "-z", "--others", "--exclude-standard"),
  ]);
  return [...new Set(lists.flatMap((list) => list?.split("\0") ?? []))].filter(Boolean);
}
