import type { ReactNode } from "react";
import type { FindingDetail } from "@/app/_server/domains/findings/detail";
import { runPath } from "@/app/_server/platform/http/urls";
import { KINDS } from "@/core/schema/kinds";
import { someOf } from "@/core/schema/suite";
import { formatNumber } from "../format";
import { Revision } from "../runs/revision";
import { FactsPanel } from "../ui/facts";
import { Link } from "../ui/link";

export function FindingFacts({ slug, detail: { finding, shown } }: { slug: string; detail: FindingDetail }): ReactNode {
  const { run } = shown;
  return (
    <>
      <FactsPanel
        title="Details"
        facts={[
          ["Kind", KINDS[finding.kind].label],
          ["Tools", finding.tools.join(", ")],
          ["Targets", finding.targets.join(", ")],
          ["Tests", someOf(finding.tests)],
          ["Branches", !finding.onDefaultBranch && "Not seen on the default branch"],
          ["Reports", formatNumber(finding.count)],
        ]}
      />
      <FactsPanel
        title="This report is from"
        facts={[
          [
            "Run",
            <p key="run">
              <Link href={runPath(slug, run.id)}>
                #{run.id} {run.target}
              </Link>
            </p>,
          ],
          ["Revision", <Revision key="revision" run={run} />],
          ["GPU", run.gpu],
          ["Toolkit", run.toolkit],
          ["Process", shown.sites[0]?.report.origin],
        ]}
      />
    </>
  );
}
