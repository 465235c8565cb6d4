// Says whose code a frame is, where the project's rule or its checkout knows better than the frame's names.
import { groupBy } from "@/core/base/group";
import { apparentLibraryOf, isLaunchStub } from "@/core/identity/frames";
import { packageAt } from "@/core/identity/installed";
import type { Frame, Report, Site } from "@/core/schema/report";
import { fileName } from "@/core/base/symbols";
import { type CodeRule, ownerByRule } from "./code-rule";
import { mentionsFunctions } from "./snippets";
import type { SourceTree } from "./source-tree";

/** A file of a log that is one of the checkout's. */
interface Held {
  path: string;
  /** What stands before `path` in the log: where the checkout was when it was built. */
  root: string | null;
  /** Whether it is surely that file, and no copy of another project's. */
  isOwn: boolean;
}

export class Ownership {
  private readonly held = new Map<string | null, Held>();

  /** Without source the log may be of other code, and only paths that lead straight into the checkout count. */
  constructor(
    frames: Frame[],
    private readonly tree: SourceTree,
    private readonly rule: CodeRule,
    private readonly withSource: boolean,
  ) {
    for (const [file, inFile] of groupBy(frames, (frame) => frame.file)) {
      const isHere = file !== null && tree.surrounds(file);
      const source = file !== null && (isHere || withSource) ? tree.find(file) : undefined;
      if (file === null || !source || (source.doubtful && !mentionsFunctions(source, inFile))) continue;
      const { path } = source;
      const root = file.endsWith(`/${path}`) ? file.slice(0, -path.length) : null;
      const isMoved = root !== null && path.includes("/") && !packageAt(file) && mentionsFunctions(source, inFile);
      this.held.set(file, { path, root, isOwn: (isHere || isMoved) && !packageAt(path) && !tree.isInSubmodule(path) });
    }
  }

  /** The site with what is known of its frames. Reports share frames, so none is changed in place. */
  mark(site: Site): Site {
    const consequences = site.consequences.map((one) => ({ ...one, report: this.markReport(one.report) }));
    return { ...site, report: this.markReport(site.report), consequences };
  }

  private markReport(report: Report): Report {
    const held = report.stacks.flatMap(({ frames }) => frames.flatMap(({ file }) => this.held.get(file) ?? []));
    const stacks = report.stacks.map((stack) => ({
      ...stack,
      frames: stack.frames.map((frame) => this.markFrame(frame, held)),
    }));
    return { ...report, stacks };
  }

  private markFrame(frame: Frame, others: Held[]): Frame {
    const held = this.held.get(frame.file);
    const paths = [held?.path ?? frame.file, frame.module].filter((path) => typeof path === "string");
    const owner = ownerByRule(this.rule, paths) ?? (held ? this.ownerOf(held) : this.ownerOutside(frame, others));
    const differs = owner !== undefined && (owner === "user") !== (apparentLibraryOf(frame) === null);
    const marked = differs && !isLaunchStub(frame) ? { ...frame, owner } : frame;
    return held && !this.withSource ? { ...marked, path: held.path } : marked;
  }

  private ownerOf({ isOwn }: Held): Frame["owner"] {
    return isOwn && this.tree.isCheckout ? "user" : undefined;
  }

  /**
   * A file that the checkout does not have is a library's, if the report shows that this is the program's checkout.
   * What lies below the checkout and is not listed was generated there, or has been removed since.
   */
  private ownerOutside({ file }: Frame, others: Held[]): Frame["owner"] {
    if (file === null || others.length === 0 || !this.tree.lacks(fileName(file))) return undefined;
    const isBelow = this.tree.surrounds(file) || others.some(({ root }) => root !== null && file.startsWith(root));
    return isBelow ? undefined : "library";
  }
}
