// The part of ingest that needs no database, done before the transaction so that it holds no lock.
import { endingOf } from "@/core/evidence/accounted";
import { type Bug, groupSites } from "@/core/identity/bugs";
import { digest } from "@/core/identity/digest";
import { locationFrame } from "@/core/identity/frames";
import type { Keys } from "@/core/identity/keys";
import { siteIdOf, siteKeyOf } from "@/core/identity/site";
import { remembering } from "@/core/base/remember";
import type { Site, Snippet } from "@/core/schema/report";
import type { Run, Upload } from "@/core/schema/upload";
import { indexSnippets, type SnippetIndex } from "@/core/identity/snippets";
import { testsOf } from "@/core/schema/suite";
import { shortenSymbol } from "@/core/base/symbols";
import { type Verdict, verdictOf } from "@/core/runs/verdict";
import { clip } from "@/core/base/words";
import { storable } from "@/app/_server/platform/db/storable";
import { type StoredTests, storedTests } from "../runs/test-lists";
import { type BugReports, Payload } from "./payload";

/** The lengths of what lists show and search, which must fit into an index. A sighting keeps its reports whole. */
const LENGTHS = { title: 500, file: 800, symbol: 300, searchBytes: 2400 };

/** The columns of a finding that one sighting decides. */
export interface Face extends Keys {
  kind: string;
  title: string;
  file: string | null;
  line: number | null;
  symbol: string | null;
  search: string;
}

export interface IndexedSite {
  key: string;
  pc: string | null;
  kind: number | null;
  token: string | null;
  count: number;
}

export interface PreparedBug extends Pick<Bug, "count"> {
  face: Face;
  index: IndexedSite[];
  /** Those of its reports. */
  tools: string[];
  tests: string[];
  payload: Payload;
}

/** A run less its tests, and less its reports and source lines, which its bugs hold. */
export type RunFacts = Omit<Run, "sites" | "snippets" | "suite">;
export type UploadFacts = Omit<Upload, "runs"> & { runs: RunFacts[] };

export interface PreparedUpload {
  upload: UploadFacts;
  digest: string;
  runs: PreparedRun[];
}

export interface PreparedRun {
  run: RunFacts;
  tests: StoredTests;
  verdict: Verdict & { faulted: boolean };
  /** The scope of its sites' PCs. */
  build: string;
  /** Whether another run with this `build` ran the same code. */
  buildIsCertain: boolean;
  bugs: PreparedBug[];
}

/** `isStorable` spares looking through every text of an upload that is known to be. */
export function prepareUpload(input: Upload, { isStorable = false } = {}): PreparedUpload {
  const upload = isStorable ? input : storable(input);
  const runs = upload.runs.map((run) => prepareRun(upload, run));
  return { upload: { ...upload, runs: runs.map(({ run }) => run) }, digest: digestOf(upload), runs };
}

function prepareRun(upload: Upload, { sites, snippets, suite, ...run }: Run): PreparedRun {
  const snippetAt = indexSnippets(snippets);
  return {
    run,
    tests: storedTests(suite),
    verdict: { ...verdictOf({ sites, reasons: run.reasons }), faulted: endingOf({ ...run, sites }).faulted },
    build: buildOf({ ...run, commit: upload.commit }),
    buildIsCertain: Boolean(run.buildId) || (upload.commit !== null && !upload.dirty),
    bugs: groupSites(sites, snippetAt).map((bug) => prepareWhole(bug, snippetAt)),
  };
}

export function prepareWhole(bug: Bug, snippetAt: SnippetIndex): PreparedBug {
  return prepareBug(bug, bug.anchor, { sites: bug.sites, snippets: snippetsOf(bug.sites, snippetAt) });
}

function snippetsOf(sites: Site[], snippetAt: SnippetIndex): Snippet[] {
  const snippets = new Set<Snippet | undefined>();
  for (const { report } of sites) {
    for (const { frames } of report.stacks) for (const { file, line } of frames) snippets.add(snippetAt(file, line));
  }
  return [...snippets].filter((snippet) => snippet !== undefined);
}

export function buildOf(run: { buildId?: string | null; commit: string | null; target: string }): string {
  return digest(run.buildId ? [run.buildId] : [run.commit, run.target]);
}

/** A bug, told by some of its sites alone. */
export function narrowBug(anchor: Bug["anchor"], reports: BugReports): PreparedBug {
  const [told] = groupSites(reports.sites.slice(0, 1), reports.snippets);
  if (!told) throw new Error("a bug needs a site");
  return prepareBug(told, anchor, reports);
}

function prepareBug(told: Bug, anchor: Bug["anchor"], reports: BugReports): PreparedBug {
  const { sites } = reports;
  return {
    // Shortening a name may have cut a surrogate pair in two.
    face: storable({ ...anchor.keys, ...faceOf(told) }),
    count: sites.reduce((sum, site) => sum + site.count, 0),
    index: sites.map(indexedSiteOf),
    tools: [...new Set(sites.map(({ report }) => report.tool))],
    tests: testsOf(sites),
    payload: Payload.of(anchor, reports),
  };
}

/** Leaves out optional fields, which a board of another version may or may not know. */
function digestOf({ branch, commit, pr, runs }: Upload): string {
  const told = runs.map(({ target, tool, sites }) => [target, tool, sites.map((site) => site.report.raw)]);
  return digest([branch, commit, pr, told]);
}

function indexedSiteOf({ report, count }: Site): IndexedSite {
  return { key: siteKeyOf(report), pc: null, kind: null, token: null, ...siteIdOf(report), count };
}

function faceOf({ title, location, report }: Bug): Omit<Face, keyof Keys> {
  const symbol = locationFrame(report)?.function;
  const words = [
    clip(title, LENGTHS.title),
    location && `${location.file}:${location.line}`,
    report.detail,
    report.api?.call,
  ];
  for (const { frames } of report.stacks) {
    for (const frame of frames) words.push(frame.function && shortSymbol(frame.function), frame.file);
  }
  const search = Buffer.from([...new Set(words.filter(Boolean))].join("\n").toLowerCase());
  return {
    kind: report.kind,
    title: clip(title, LENGTHS.title),
    file: location && clip(location.file, LENGTHS.file),
    line: location?.line ?? null,
    symbol: symbol ? shortSymbol(symbol) : null,
    search: search.toString("utf8", 0, LENGTHS.searchBytes),
  };
}

const shortSymbol = remembering((name) => clip(shortenSymbol(name), LENGTHS.symbol));
