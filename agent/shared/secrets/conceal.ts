import type { Site } from "@/core/schema/report";
import type { Run } from "@/core/schema/upload";
import type { Secrets } from "./secrets";

type Told = Pick<Run, "command" | "reproduce" | "reasons" | "notes" | "settings" | "narrowing" | "sites" | "suite">;

/** A run as it may leave the node. Its name and its kept output were made without secrets. */
export function conceal<Whole extends Told>(run: Whole, secrets: Secrets): Whole {
  const inValues = (record: Record<string, string> | undefined): Record<string, string> | undefined =>
    record && Object.fromEntries(Object.entries(record).map(([name, value]) => [name, secrets.inNames(value)]));
  // A parameterized test has its values in its name.
  const inTests = (tests: string[] | undefined): string[] | undefined => tests?.map((name) => secrets.inNames(name));
  return {
    ...run,
    command: run.command && secrets.inWords(run.command),
    reproduce: run.reproduce && secrets.inWords(run.reproduce),
    reasons: run.reasons.map((reason) => ({ ...reason, message: secrets.inText(reason.message) })),
    notes: run.notes.map((note) => secrets.inText(note)),
    settings: inValues(run.settings),
    narrowing: inValues(run.narrowing),
    suite: run.suite && {
      ...run.suite,
      uncleared: inTests(run.suite.uncleared),
      leftOut: inTests(run.suite.leftOut),
      only: inTests(run.suite.only),
      ran: inTests(run.suite.ran),
      choosers: run.suite.choosers && secrets.inWords(run.suite.choosers),
    },
    sites: run.sites.map((site) => concealSite({ ...site, tests: inTests(site.tests) }, secrets)),
  };
}

/** The fields of a report that hold free text. The others have forms that the board insists on. */
const TEXTS = new Set(["raw", "message", "detail", "hint", "function", "file", "module", "name", "operation", "label"]);

function concealSite(site: Site, secrets: Secrets): Site {
  const holdsOne = [site, ...site.consequences].some(({ report }) => secrets.inNames(report.raw) !== report.raw);
  if (!holdsOne) return site;
  return JSON.parse(JSON.stringify(site), (key, value: unknown) =>
    typeof value === "string" && TEXTS.has(key) ? secrets.inNames(value) : value,
  ) as Site;
}
