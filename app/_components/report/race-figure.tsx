import type { ReactNode } from "react";
import { isRace } from "@/core/schema/kinds";
import type { Report } from "@/core/schema/report";
import { Panel } from "../ui/panel";
import { Meeting } from "./meeting";
import { Timeline } from "./timeline";

/** A drawing of a race, where the report says who took part in it. */
export function RaceFigure({ report }: { report: Report }): ReactNode {
  if (report.kind === "host-race" && report.accesses.length > 1) {
    return (
      <Panel title="Timeline" note="Not to scale">
        <Timeline report={report} />
      </Panel>
    );
  }
  if (!isRace(report.kind) || !report.accesses.some((access) => access.thread)) return null;
  return (
    <Panel title="Where the threads met" note="A warp's lanes above, bytes below">
      <Meeting report={report} />
    </Panel>
  );
}
