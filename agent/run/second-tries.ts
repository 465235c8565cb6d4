// Launches a program again where its first launch shows that a default broke it, or that the tool's reports mislead.
import { isStickyError } from "@/core/identity/consequences";
import { titleOf } from "@/core/identity/describe";
import { siteKeyOf } from "@/core/identity/site";
import type { Site } from "@/core/schema/report";
import type { Machine } from "@/core/schema/upload";
import { someOf } from "@/core/schema/suite";
import { tell } from "../shared/terminal";
import { exclusionOf, floodersAmong } from "./runners/floods";
import type { Remedies } from "./runners/runner";
import { hasTensorCopies, mayFollowTensorCopy, TENSOR_COPIES } from "./runners/tensor-copies";
import type { Launched } from "./suites/run-suite";

const MOST_FLOODS = 3;

/** `isHidden` asks for a launch whose output the user has seen once already. */
type Launch<L> = (remedies: Remedies, isHidden: boolean) => Promise<L>;

/** For one target under one tool. What one launch has shown to be needed, the later ones have from the start. */
export class SecondTries {
  private kept: Remedies = {};
  /** Until a launch has shown a report that may be a false alarm. */
  private mayTryMarks: boolean;

  constructor(
    private readonly name: string,
    machine: Machine,
    /** False for one rank of a launch, which cannot start again without the others. */
    private readonly isAlone: boolean,
  ) {
    this.mayTryMarks = isAlone && hasTensorCopies(machine);
    if (!isAlone && hasTensorCopies(machine)) this.kept = { marksTensorCopies: "if-possible" };
  }

  /** A launch whose sites are all that is asked of it. */
  once<L extends Launched>(launch: Launch<L>): Promise<L> {
    return launch(this.kept, true);
  }

  async settle<L extends Launched>(launch: Launch<L>): Promise<L> {
    const first = await this.withWorkingPool(await this.shown(launch), launch);
    if (!this.isAlone) {
      return first.hasMarked
        ? noted(first, `${TENSOR_COPIES}. What they may have written was marked as written.`)
        : first;
    }
    const sorted = await this.withFalseAlarmsTold(first, launch);
    // A suite goes on without the test that floods, which leaves the same kernel checked in the others.
    return sorted.trail ? sorted : this.withSitesBehindFloods(sorted, launch);
  }

  private shown<L extends Launched>(launch: Launch<L>): Promise<L> {
    return launch({ ...this.kept, ...(this.mayTryMarks && { marksTensorCopies: "soon" }) }, false);
  }

  /** A default of the agent's must not fail a correct program. A launch that has found something stands all the same. */
  private async withWorkingPool<L extends Launched>(first: L, launch: Launch<L>): Promise<L> {
    const { retry } = first;
    if (!retry) return first;
    if (first.sites.length > 0) return noted(first, retry.note);
    tell(`running ${this.name} again. ${retry.note}`);
    this.kept = { ...this.kept, env: retry.env };
    return noted(await this.shown(launch), retry.note);
  }

  private async withFalseAlarmsTold<L extends Launched>(first: L, launch: Launch<L>): Promise<L> {
    const { isGivenUp = false } = first;
    const isSuspect = this.mayTryMarks && first.sites.some(mayFollowTensorCopy) && !wasInterrupted(first);
    if (!isGivenUp && !isSuspect) return first;
    this.mayTryMarks = false;
    const how = isGivenUp ? "from its start" : "with its output hidden";
    tell(`running ${this.name} again, ${how}: ${TENSOR_COPIES}`);
    const remedies: Remedies = { ...this.kept, marksTensorCopies: "now" };
    const second = await launch(remedies, !isGivenUp);
    const failure = second.reasons.find(
      ({ code }) => code !== "reports-missing" && !first.reasons.some((reason) => reason.code === code),
    );
    if (failure && !isGivenUp) {
      return noted(first, `${TENSOR_COPIES}. The launch that would tell those failed: ${failure.message}`);
    }
    this.kept = remedies;
    if (!second.hasMarked && !isGivenUp) return first;

    const gone = lackedBy(second, first.sites);
    const alarms = second.hasMarked && !wasInterrupted(second) ? gone.filter(mayFollowTensorCopy) : [];
    for (const site of alarms) site.report = { ...site.report, kind: "tensor-copy-alarm" };
    const { trail } = first;
    const settled: L = {
      ...second,
      sites: [...second.sites, ...gone],
      notes: [...new Set([...first.notes, ...second.notes])],
      earlier: trail && { ...trail, occurrences: trail.occurrences.filter(({ site }) => gone.includes(site)) },
    };
    return alarms.length > 0 ? noted(settled, `${TENSOR_COPIES}. Those false alarms are labelled.`) : settled;
  }

  /** The run stays incomplete, since what is left out may hide another bug of the same kernel. */
  private async withSitesBehindFloods<L extends Launched>(first: L, launch: Launch<L>): Promise<L> {
    const without: Site[] = [];
    let [sites, last] = [first.sites, first];
    for (let round = 0; round < MOST_FLOODS && last.isFlooded && !wasInterrupted(last); round++) {
      const flooders = lackedBy({ sites: without }, floodersAmong(last.sites));
      if (flooders.length === 0) break;
      without.push(...flooders);
      tell(`running ${this.name} again, with its output hidden, without ${titlesOf(flooders)}`);
      last = await launch({ ...this.kept, without }, true);
      sites = [...sites, ...lackedBy({ sites }, last.sites).filter((site) => !followsFrom(without, site))];
    }
    if (without.length === 0) return first;
    return noted(
      { ...first, sites },
      `The program ran again without what used up the print limit: ${titlesOf(without)}.`,
    );
  }
}

const noted = <L extends Launched>(launched: L, note: string): L => ({ ...launched, notes: [...launched.notes, note] });
const wasInterrupted = ({ reasons }: Launched): boolean => reasons.some(({ code }) => code === "interrupted");
const titlesOf = (sites: Site[]): string => someOf([...new Set(sites.map(({ report }) => titleOf(report)))]);

/** Those of the sites that a launch did not show. */
function lackedBy(launched: { sites: Site[] }, sites: Site[]): Site[] {
  const keys = new Set(launched.sites.map(({ report }) => siteKeyOf(report)));
  return sites.filter(({ report }) => !keys.has(siteKeyOf(report)));
}

/** A kernel that the tool leaves alone makes its bad access after all, and the hardware may then end the context. */
function followsFrom(without: Site[], { report }: Site): boolean {
  const kernels = without.flatMap((site) => exclusionOf(site.report) ?? []);
  return kernels.length > 0 && (isStickyError(report) || kernels.includes(exclusionOf(report) ?? ""));
}
