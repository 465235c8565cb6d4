import { Bug, CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { StoredRun } from "@/app/_server/domains/runs";
import { failedWithNoFindings } from "@/core/debugger/failed-run";
import { gapsOf } from "@/core/evidence/accounted";
import type { Reason } from "@/core/schema/upload";
import { capitalize, plural } from "../format";
import { Badge } from "../ui/badge";
import { Row } from "../ui/layout";
import { Notice } from "../ui/notice";

interface OutcomeProps {
  run: { complete: boolean; findingCount: number; reasons: Reason[] };
}

/** A run that found something, or failed, and did not finish wears two badges. Only a complete run can wear "Clean". */
export function OutcomeBadges({ run: { complete, findingCount, reasons } }: OutcomeProps): ReactNode {
  return (
    <Row>
      {findingCount > 0 && (
        <Badge tone="danger" icon={Bug}>
          {plural(findingCount, "finding")}
        </Badge>
      )}
      {failedWithNoFindings(reasons, findingCount) && (
        <Badge tone="danger" icon={CircleX}>
          Failed, no findings
        </Badge>
      )}
      {!complete && (
        <Badge tone="warning" icon={TriangleAlert}>
          Incomplete
        </Badge>
      )}
      {complete && findingCount === 0 && (
        <Badge tone="success" icon={CircleCheck}>
          Clean
        </Badge>
      )}
    </Row>
  );
}

export function reasonsText(reasons: Reason[]): string {
  return reasons.map(({ message }) => capitalize(message).replace(/(?<![.!?])$/, ".")).join(" ");
}

/** The outcome in words, with all that casts doubt on it. */
export function OutcomeNotices({ run }: { run: StoredRun }): ReactNode {
  const found = run.findingCount > 0;
  const doubt = found ? "there may be more than it found" : "this run does not show that the program is clean";
  return (
    <>
      {!run.complete && (
        <Notice tone="warning" title={`Incomplete: ${doubt}`}>
          <ul>
            {run.reasons.map((reason, index) => (
              <li key={index}>
                {reasonsText([reason])} <code className="muted">({reason.code})</code>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {run.complete && !found && (
        <Notice tone="success" title="Clean">
          The tool saw the program through to its end and reported nothing.
        </Notice>
      )}
      {run.complete && run.faulted && (
        <Notice tone="warning" title="Not a whole check">
          {reasonsText(gapsOf(run))}{" "}
          {run.suite?.uncleared
            ? "This run rules out only the findings of its other tests."
            : "This run rules out no other finding."}
        </Notice>
      )}
      {run.filtered && (
        <Notice tone="neutral" title="Filtered">
          Its flags kept the tool from checking everything.
        </Notice>
      )}
    </>
  );
}
