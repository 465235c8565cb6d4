import { checkPairs, MOST_TESTS_A_SITE } from "../base/limits";
import type { Report, Site } from "../schema/report";
import {
  isDeviceFault,
  isDriverMessage,
  isStickyError,
  isUnknownError,
  mayExplain,
  repeatsError,
} from "./consequences";
import { pairsOf } from "./pairs";
import { siteKeyOf } from "./site";

interface Keyed {
  key: string;
  report: Report;
  /** The site of this key, once it is known. */
  site?: Site;
}

/** Reports whose cause may be still to come, by their keys. */
type Held = Map<string, Keyed & { count: number; test?: string }>;

/** What one process has shown so far, which decides whether its next report is a bug or an echo of one. */
interface History {
  fault?: Site;
  contextLost?: boolean;
  lastApiError?: Site;
  /** The report just before, and the site that it went to. */
  previous?: { report: Report; site: Site };
  /** Sticky errors with no fault before them: the tool may print a kernel's fault after the call that it failed. */
  orphans: Held;
  /** The driver's messages since the previous report. Each stands before or after the call that it is about. */
  messages: Held;
}

/** Deduplicates one run's reports into sites, and folds what follows from a fault into that fault's site. */
export class SiteCollector {
  private readonly byKey = new Map<string, Site>();
  private readonly consequences = new Map<Site, Map<string, Site["consequences"][number]>>();
  private readonly histories = new Map<string, History>();
  /** Readers hand over the same object for each repeat of a report. */
  private readonly keyed = new WeakMap<Report, Keyed[]>();

  /** The sites so far. Asking ends every process. */
  get sites(): Site[] {
    for (const origin of [...this.histories.keys()]) this.endProcess(origin);
    return [...this.byKey.values()];
  }

  /** Whether an error has followed from a fault, which shows that the fault destroyed its CUDA context. */
  contextLost = false;

  /** How many reports are held in memory, and the length of their text. */
  readonly kept = { reports: 0, chars: 0 };

  /** A repeat may be given as the first of its like, with the origin that repeated it. Throws `PastLimit`. */
  add(report: Report, origin = report.origin ?? "", test?: string): void {
    let history = this.histories.get(origin);
    if (!history) this.histories.set(origin, (history = { orphans: new Map(), messages: new Map() }));

    const sticky = isStickyError(report) || (history.fault !== undefined && isUnknownError(report));
    if (sticky) history.contextLost = this.contextLost = true;
    // Once the context is lost nothing can be freed, so every allocation "leaks".
    const isEcho = sticky || (history.contextLost && (report.kind === "leak" || isDriverMessage(report)));
    for (const known of this.keysOf(report)) {
      const pair = asPrintedBy(origin, known);
      if (isEcho && history.fault) this.addConsequence(history.fault, pair, 1);
      else if (isEcho) this.hold(history.orphans, pair, test);
      else if (isDriverMessage(report)) this.hold(history.messages, pair, test);
      else this.place(history, pair, test);
    }
  }

  /** Takes in a site of another log of the same run, with its consequences as they are. */
  merge({ report, count, consequences, tests = [] }: Site): void {
    const site = this.addSite({ key: siteKeyOf(report), report }, count);
    for (const test of tests) this.addTest(site, test);
    for (const one of consequences) this.addConsequence(site, { key: siteKeyOf(one.report), ...one }, one.count);
  }

  /** What this origin prints next comes from a new process, which earlier faults cannot affect. */
  endProcess(origin: string): void {
    const history = this.histories.get(origin);
    if (!history) return;
    this.histories.delete(origin);
    const [first] = history.orphans.values();
    if (first) {
      // With no fault to blame, the first sticky error is the finding.
      history.fault = this.addSite(first, 1);
      this.addTest(history.fault, first.test);
      first.count--;
      this.release(history.orphans, () => history.fault);
    }
    this.releaseMessages(history);
  }

  private place(history: History, pair: Keyed, test: string | undefined): void {
    const { report } = pair;
    const { lastApiError } = history;
    const cause = lastApiError && repeatsError(report, lastApiError.report) ? lastApiError : undefined;
    if (cause) this.addConsequence(cause, pair, 1);
    const site = cause ?? this.addSite(pair, 1);
    if (!cause) this.addTest(site, test);
    if (isDeviceFault(report)) {
      history.fault = site;
      if (history.orphans.size > 0) this.release(history.orphans, () => site);
    } else if (report.api) {
      history.lastApiError = site;
    }
    if (history.messages.size > 0) this.releaseMessages(history, { report, site });
    history.previous = { report, site };
  }

  private releaseMessages(history: History, next?: History["previous"]): void {
    this.release(history.messages, (message) => {
      const call = [next, history.previous].find((one) => one && mayExplain(message, one.report));
      return call?.site ?? (history.contextLost ? history.fault : undefined);
    });
  }

  private hold(held: Held, pair: Keyed, test: string | undefined): void {
    const known = held.get(pair.key);
    if (known) known.count++;
    else held.set(pair.key, { key: pair.key, report: this.keep(pair.report), count: 1, test });
  }

  private release(held: Held, causeOf: (report: Report) => Site | undefined): void {
    for (const pair of held.values()) {
      this.keep(pair.report, -1);
      if (pair.count === 0) continue;
      const cause = causeOf(pair.report);
      if (cause) this.addConsequence(cause, pair, pair.count);
      else this.addTest(this.addSite(pair, pair.count), pair.test);
    }
    held.clear();
  }

  private keep(report: Report, times: 1 | -1 = 1): Report {
    this.kept.reports += times;
    this.kept.chars += times * report.raw.length;
    return report;
  }

  private keysOf(report: Report): Keyed[] {
    let keyed = this.keyed.get(report);
    if (!keyed) {
      checkPairs(report);
      keyed = pairsOf(report).map((pair) => ({ key: siteKeyOf(pair), report: pair, site: undefined }));
      this.keyed.set(report, keyed);
    }
    return keyed;
  }

  private addSite(pair: Keyed, count: number): Site {
    pair.site ??= this.byKey.get(pair.key);
    if (!pair.site) {
      pair.site = { report: this.keep(pair.report), count: 0, consequences: [] };
      this.byKey.set(pair.key, pair.site);
    }
    pair.site.count += count;
    return pair.site;
  }

  private addTest(site: Site, test: string | undefined): void {
    if (test === undefined || site.tests?.at(-1) === test) return;
    const tests = (site.tests ??= []);
    if (tests.length < MOST_TESTS_A_SITE && !tests.includes(test)) tests.push(test);
  }

  private addConsequence(cause: Site, { key, report }: Keyed, count: number): void {
    const known = this.consequences.get(cause) ?? new Map<string, Site["consequences"][number]>();
    this.consequences.set(cause, known);
    let consequence = known.get(key);
    if (!consequence) {
      consequence = { report: this.keep(report), count: 0 };
      known.set(key, consequence);
      cause.consequences.push(consequence);
    }
    consequence.count += count;
  }
}

/** What is a consequence in one rank may be a site in the next, which must then name that rank. */
function asPrintedBy(origin: string, pair: Keyed): Keyed {
  const { report } = pair;
  const mayBeEcho = report.kind === "api-error" || report.kind === "leak";
  if (!mayBeEcho || (report.origin ?? "") === origin) return pair;
  return { ...pair, report: { ...report, origin: origin || undefined } };
}
