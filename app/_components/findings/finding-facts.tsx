import type { ReactNode } from "react";
import type { FindingDetail } from "@/app/_server/domains/findings/detail";
import { runPath } from "@/app/_server/platform/http/urls";
import { KINDS } from "@/core/schema/kinds";
import { someOf } from "@/core/schema/suite";
import { formatNumber } from "../format";
import { Revision } from "../runs/revision";
import { Facts } from "../ui/facts";
import { Link } from "../ui/link";
import { Panel } from "../ui/panel";

export function FindingFacts({ slug, detail: { finding, shown } }: { slug: string; detail: FindingDetail }): ReactNode {
  const { run } = shown;
  return (
    <>
      <Panel title="Details">
        <Facts
          facts={[
            ["Kind", KINDS[finding.kind].label],
            ["Tools", finding.tools.join(", ")],
            ["Targets", finding.targets.join(", ")],
            ["Tests", someOf(finding.tests)],
            ["Branches", !finding.onDefaultBranch && "Not seen on the default branch"],
            ["Reports", formatNumber(finding.count)],
          ]}
        />
      </Panel>
      <Panel title="This report is from">
        <Facts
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
      </Panel>
    </>
  );
}
