import type { ReactNode } from "react";
import type { StoredRun } from "@/app/_server/domains/runs";
import { checkPath } from "@/app/_server/platform/http/urls";
import { describeKernelChecks } from "@/core/runs/kernel-counts";
import { describeLaunches } from "@/core/runs/launch-counts";
import { shellQuote } from "@/core/base/shell";
import { describeSuite } from "@/core/schema/suite";
import { formatDuration, formatNumber } from "../format";
import { FactsPanel } from "../ui/facts";
import { Link } from "../ui/link";
import { Time } from "../ui/time";

const SOURCES = { run: "The agent", import: "An imported log", sample: "A sample recording" };

const code = (text: string | null): ReactNode => text && <code>{text}</code>;

/** What was run, where, and what the detector counted. A panel with nothing to say is left out. */
export function RunFacts({ slug, run }: { slug: string; run: StoredRun }): ReactNode {
  return (
    <>
      <FactsPanel
        title="Details"
        facts={[
          ["Tool", run.tool ?? "Not named by the log"],
          ["From", SOURCES[run.source]],
          ["File", run.logName],
          ["Program", code(shellQuote(run.command))],
          ["Started", <Time key="time" value={run.startedAt} />],
          ["Took", run.durationMs !== null && formatDuration(run.durationMs)],
          ["Exit", run.exitSignal ?? (run.exitCode !== null && `Code ${run.exitCode}`)],
          ["Tests", run.suite && describeSuite(run.suite)],
          ["Reports", formatNumber(run.reportCount)],
          ["Launches", describeLaunches(run.counters)],
          ["Inside kernels", describeKernelChecks(run)],
          ["Branch", run.branch],
          [
            "Pull request",
            run.pr !== null && (
              <p key="check">
                <Link href={checkPath(slug, run)}>#{run.pr} and its check</Link>
              </p>
            ),
          ],
          ["Commit", code(run.commit)],
          ["Checkout", run.dirty && "Had uncommitted changes"],
          ["Build id", code(run.buildId)],
        ]}
      />
      <FactsPanel
        title="Machine"
        facts={[
          ["Host", run.host],
          ["GPU", run.gpu],
          ["GPU id", code(run.gpuUuid)],
          ["Capability", run.computeCapability],
          ["Driver", run.driver],
          ["Toolkit", run.toolkit],
          ["Tool version", run.toolVersion],
        ]}
      />
      <FactsPanel
        title="Counters"
        facts={Object.entries(run.counters).map(([name, value]) => [name, value !== 0 && formatNumber(value)])}
      />
      <FactsPanel title="Settings" facts={Object.entries(run.settings).map(([name, value]) => [name, code(value)])} />
    </>
  );
}
