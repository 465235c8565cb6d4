import type { Frame, Site } from "@/core/schema/report";
import type { Run } from "@/core/schema/upload";
import { Secrets } from "../shared/secrets/secrets";
import { countCopies } from "./copies";
import { demangle } from "./demangle";
import { Ownership } from "./ownership";
import { snippetsAround } from "./snippets";
import { SourceTree } from "./source-tree";
import type { Where } from "./where";

/** A run as its tool told it. */
export type BareRun = Omit<Run, "snippets">;

/** Adds what only this machine can: readable names, whose code each frame is and, if wanted, source lines. */
export async function annotate(runs: BareRun[], where: Where, withSource: boolean): Promise<Run[]> {
  const tree = runs.some((run) => run.sites.length > 0) ? await SourceTree.open(where) : null;
  const secrets = new Secrets();
  return runs.map((run) => {
    if (!tree) return { ...run, snippets: [] };
    const frames = run.sites.flatMap(framesOf);
    demangle(frames);
    const ownership = new Ownership(frames, tree, where.codeRule, withSource);
    const sites = run.sites.map((site) => ownership.mark(site));
    const snippets = withSource ? snippetsAround(sites.flatMap(framesOf), tree) : [];
    countCopies(sites, snippets, tree);
    for (const snippet of snippets) snippet.lines = snippet.lines.map((line) => secrets.inSource(line));
    return { ...run, sites, snippets };
  });
}

function framesOf(site: Site): Frame[] {
  return [site, ...site.consequences].flatMap(({ report }) => report.stacks.flatMap((stack) => stack.frames));
}
