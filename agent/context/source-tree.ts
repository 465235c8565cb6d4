import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, posix, relative, resolve } from "node:path";
import { groupBy } from "@/core/base/group";
import { listFiles } from "./git";
import { SOURCE_NAME } from "./source-name";
import type { Where } from "./where";

const MAX_SOURCE_BYTES = 16 * 1024 * 1024;

export interface SourceFile {
  /** Relative to the checkout. */
  path: string;
  lines: string[];
  /** Set when the frame's directories are not the file's, so that only the file's name speaks for it. */
  doubtful: boolean;
}

/** The source files that may leave this machine, and the way to them from the names in a log. */
export class SourceTree {
  private readonly pathsByName: Map<string, string[]>;

  /** Without git there is no list of files, and only names that lead straight to a file are followed. */
  private constructor(
    private readonly root: string,
    private readonly listed: ReadonlySet<string> | null,
  ) {
    this.pathsByName = groupBy(listed ?? [], (path) => basename(path));
  }

  static async open({ root, inGit }: Where): Promise<SourceTree> {
    if (inGit) return new SourceTree(realpathSync(root), new Set(await listFiles(root)));
    const holdsEverything = root === "/" || root === homedir();
    return new SourceTree(realpathSync(root), holdsEverything ? new Set() : null);
  }

  find(name: string): SourceFile | undefined {
    const file = posix.normalize(name.replaceAll("\\", "/"));
    // A log can name any file, so only source is ever opened.
    if (!SOURCE_NAME.test(file)) return undefined;
    if (!this.listed || (isAbsolute(file) && existsSync(file))) return this.read(resolve(file), false);
    const match = bestMatch(file, this.pathsByName.get(basename(file)) ?? []);
    return match && this.read(join(this.root, match.path), match.doubtful);
  }

  get isCheckout(): boolean {
    return this.listed !== null && this.listed.size > 0;
  }

  /** Whether this is the name of a source file, and a checkout has none of that name. */
  lacks(name: string): boolean {
    return this.isCheckout && SOURCE_NAME.test(name) && !this.pathsByName.has(name);
  }

  /** Whether a path leads below the root, to a listed file or not. */
  surrounds(file: string): boolean {
    return isAbsolute(file) && (existsSync(file) ? realpathSync(file) : resolve(file)).startsWith(`${this.root}/`);
  }

  isInSubmodule(path: string): boolean {
    const folder = dirname(path);
    return folder !== "." && (existsSync(join(this.root, folder, ".git")) || this.isInSubmodule(folder));
  }

  paths(): string[] {
    return [...(this.listed ?? [])];
  }

  linesOf(path: string): string[] {
    return this.read(join(this.root, path), false)?.lines ?? [];
  }

  private read(file: string, doubtful: boolean): SourceFile | undefined {
    try {
      const real = realpathSync(file);
      const path = relative(this.root, real);
      // Unlisted, a part that starts with a dot is `..`, `.git` or some other hidden place.
      const allowed = this.listed ? this.listed.has(path) : !path.split("/").some((part) => part.startsWith("."));
      const stats = statSync(real);
      if (!allowed || !SOURCE_NAME.test(path) || !stats.isFile() || stats.size > MAX_SOURCE_BYTES) return undefined;
      const text = readFileSync(real, "utf8").replace(/^\ufeff|\r?\n$/g, "");
      return text.includes("\0") ? undefined : { path, lines: text.split(/\r?\n/), doubtful };
    } catch {
      // Deleted since the build, or not ours to read: the finding stands without its lines.
      return undefined;
    }
  }
}

/** The one path that shares the longest ending with a bare, relative or foreign name. A tie is no answer. */
function bestMatch(file: string, paths: string[]): { path: string; doubtful: boolean } | undefined {
  const wanted = file
    .split("/")
    .filter((part) => part !== "..")
    .reverse();
  const [best, second] = paths
    .map((path) => {
      const parts = path.split("/").reverse();
      const differsAt = parts.findIndex((part, i) => part !== wanted[i]);
      const shared = differsAt < 0 ? parts.length : differsAt;
      return { path, shared, doubtful: shared < Math.min(parts.length, wanted.length) };
    })
    .sort((a, b) => b.shared - a.shared);
  return best?.shared === second?.shared ? undefined : best;
}
