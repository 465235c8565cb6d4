import clsx from "clsx";
import type { ReactNode } from "react";
import { locationFrame, stacksOf } from "@/core/identity/frames";
import { isRace } from "@/core/schema/kinds";
import type { Access, Frame, Report, Stack } from "@/core/schema/report";
import { Notice } from "../ui/notice";
import { Panel } from "../ui/panel";
import { AccessSummary } from "./access";
import { AllocationSummary } from "./allocation";
import type { Sources } from "./excerpt";
import { RaceFigure } from "./race-figure";
import styles from "./report.module.css";
import { Source } from "./source";
import { StackView } from "./stack";

/** An access with the code that leads to it. A report with no access, such as a leak, is one side too. */
interface Side {
  access?: Access;
  located: Frame | null;
  stacks: Stack[];
}

/** A race has two sides even where the tool lost one. So do the stacks of a lock-order inversion, with no access. */
function sidesOf(report: Report): Side[] {
  const paired = isRace(report.kind) || report.stacks.some((stack) => stack.access === 1);
  return Array.from({ length: Math.max(report.accesses.length, paired ? 2 : 1) }, (_, index) => ({
    access: report.accesses[index] ?? (isRace(report.kind) ? { direction: "unknown" } : undefined),
    located: locationFrame(report, index),
    stacks: stacksOf(report, index),
  }));
}

function renderStacks(stacks: Stack[], sources: Sources, located: Frame | null = null): ReactNode {
  return stacks.map((stack, index) => (
    <StackView key={index} stack={stack} located={located} snippets={sources.snippets} />
  ));
}

function SideView({ side: { access, located, stacks }, sources }: { side: Side; sources: Sources }): ReactNode {
  const hasFrames = stacks.some((stack) => stack.frames.length > 0);
  return (
    <div className={styles.side}>
      <div>{access && <AccessSummary access={access} />}</div>
      {hasFrames ? (
        <Source frame={located} sources={sources} />
      ) : (
        <p className="muted inset">The log has no stack for this, so there is no source to show.</p>
      )}
      <div>{renderStacks(stacks, sources, located)}</div>
    </div>
  );
}

/** A report as people read it: each access with its source and stacks, then the memory and any other stack. */
export function ReportView({ report, sources }: { report: Report; sources: Sources }): ReactNode {
  const sides = sidesOf(report);
  const left = report.stacks.filter((stack) => !sides.some((side) => side.stacks.includes(stack)));
  const allocationStacks = left.filter((stack) => stack.role === "allocation");
  const missed = report.allocation?.relation === "before" || report.allocation?.relation === "after";
  const otherStacks = left.filter((stack) => stack.role !== "allocation");
  return (
    <>
      {report.hint && (
        <Notice tone="accent" title="What the tool suggests">
          {report.hint}
        </Notice>
      )}
      <Panel title={isRace(report.kind) ? "The racing accesses" : "Where it happens"} flush>
        <div className={clsx(styles.sides, sides.length > 1 && styles.paired)}>
          {sides.map((side, index) => (
            <SideView key={index} side={side} sources={sources} />
          ))}
        </div>
      </Panel>
      <RaceFigure report={report} />
      {(report.allocation || allocationStacks.length > 0) && (
        <Panel title={missed ? "Nearest allocation" : "Allocation"} flush>
          {report.allocation && <AllocationSummary allocation={report.allocation} />}
          {renderStacks(allocationStacks, sources)}
        </Panel>
      )}
      {otherStacks.length > 0 && (
        <Panel title="Related stacks" flush>
          {renderStacks(otherStacks, sources)}
        </Panel>
      )}
    </>
  );
}
