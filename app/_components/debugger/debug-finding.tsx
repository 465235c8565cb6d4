import type { ReactNode } from "react";
import { listTranscripts, targetOfFinding } from "@/app/_server/domains/debugger";
import type { FindingDetail } from "@/app/_server/domains/findings/detail";
import { gdbScript } from "@/core/debugger/script";
import { describeTarget } from "@/core/debugger/target";
import { shellQuote } from "@/core/base/shell";
import { withOneTest } from "@/core/suites/one-test";
import { testsOf } from "@/core/schema/suite";
import { Command, Output } from "../ui/code";
import { CopyButton } from "../ui/copy-button";
import { Disclosure } from "../ui/disclosure";
import { Row } from "../ui/layout";
import { Panel } from "../ui/panel";
import { Transcripts } from "./transcripts";

function Offer({ slug, detail }: { slug: string; detail: FindingDetail }): ReactNode {
  const target = targetOfFinding(detail);
  if ("why" in target) return null;
  const { run, sites } = detail.shown;
  const program = run.command.length > 0 ? run.command : ["PROGRAM"];
  const alone = withOneTest(program, run.suite, testsOf(sites)[0]) ?? program;
  const script = gdbScript(target);
  return (
    <Panel title="Debug" note={`Stops at ${describeTarget(target)}`}>
      <Command>{shellQuote(["raceboard", "debug", detail.finding.id, "--project", slug, "--", ...program])}</Command>
      <p className="muted">
        This attaches the stack and the locals here. Build with <code>-g -G</code> to have locals.
      </p>
      <Disclosure summary="The cuda-gdb script, for a session of your own">
        <Row spread>
          <span>
            Save it as <code>stop.gdb</code>, and run{" "}
            <code>{shellQuote(["cuda-gdb", "-x", "stop.gdb", "--args", ...alone])}</code>
          </span>
          <CopyButton text={script} what="the script" />
        </Row>
        <Output>{script}</Output>
      </Disclosure>
    </Panel>
  );
}

/** The way into cuda-gdb for a finding in device code, and what it has shown so far. */
export async function DebugFinding({ slug, detail }: { slug: string; detail: FindingDetail }): Promise<ReactNode> {
  return (
    <>
      <Offer slug={slug} detail={detail} />
      <Transcripts transcripts={await listTranscripts({ findingId: Number(detail.finding.id) })} />
    </>
  );
}
