// Reports made of frames, for tests of identity that no tool's wording bears on.
import { groupSites } from "@/core/identity/bugs";
import { followBugs } from "@/core/identity/follow";
import { SiteCollector } from "@/core/identity/site-collector";
import type { Frame, Report } from "@/core/schema/report";

/** From "function file:line", "function file" or "function". */
export function frame(text: string, more: Partial<Frame> = {}): Frame {
  const [, name, file = null, line] = /^(\S+)(?: (.*?)(?::(\d+))?)?$/.exec(text);
  return { function: name, file, line: line ? Number(line) : null, ...more };
}

const stack = (role, frames, access?) => ({
  role,
  access,
  label: role,
  frames: frames.map((one) => (typeof one === "string" ? frame(one) : one)),
});
const base = { tool: "memcheck", severity: "error", message: "", raw: "", accesses: [] };

export const onHost = (kind, ...frames) => ({ ...base, kind, stacks: [stack("host", frames)] }) as Report;
export const leak = (...frames) => onHost("leak", "cudaMalloc", ...frames);

export const overrun = (device, host = []) =>
  ({
    ...base,
    kind: "out-of-bounds",
    accesses: [{ direction: "write", space: "global" }],
    stacks: [stack("device", device), stack("host", host)],
  }) as Report;

/** Each end is an access with its host frames, and perhaps the device's. */
export const streamRace = (...ends) =>
  ({
    ...base,
    tool: "cusan",
    kind: "host-race",
    accesses: ends.map(({ access }) => ({ direction: "write", ...access })),
    stacks: ends.flatMap(({ host, device = [] }, i) => [stack("device", device, i), stack("host", host, i)]),
  }) as Report;

export function bugsOf(reports: Report[], snippets = []) {
  const collector = new SiteCollector();
  for (const report of reports) collector.add(report);
  return groupSites(collector.sites, snippets);
}

export const anchorsOf = (reports: Report[], snippets = []) => bugsOf(reports, snippets).map(({ anchor }) => anchor);

/** Which of the earlier bugs each later one is, at another commit. */
export const follow = (before, after, { way = followBugs, ...more } = {}) =>
  way(
    before.map((anchor) => ({ anchor, commit: "old", ...more })),
    after,
    "new",
  );

export const wholeFile = (path: string, lines: string[], more = {}) => ({
  file: path,
  path,
  firstLine: 1,
  lines,
  ...more,
});
