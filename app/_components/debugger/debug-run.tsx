import type { ReactNode } from "react";
import { listTranscripts } from "@/app/_server/domains/debugger";
import type { StoredRun } from "@/app/_server/domains/runs";
import { findOutput } from "@/app/_server/domains/runs/output";
import { debugSuggestion, failedWithNoFindings } from "@/core/debugger/failed-run";
import { Command, Output } from "../ui/code";
import { Panel } from "../ui/panel";
import { Transcripts } from "./transcripts";

const STREAMS = [
  ["stdout", "Standard output"],
  ["stderr", "Standard error"],
] as const;

/** What there is to go on when a program fails and its tool sees nothing. */
export async function DebugRun({ slug, run }: { slug: string; run: StoredRun }): Promise<ReactNode> {
  const [output, transcripts] = await Promise.all([findOutput(run.id), listTranscripts({ runId: run.id })]);
  return (
    <>
      {STREAMS.map(
        ([stream, title]) =>
          output?.[stream] && (
            <Panel key={stream} title={title} note={output[stream].startsWith("…") && "The end of it"} flush>
              <Output>{output[stream]}</Output>
            </Panel>
          ),
      )}
      {output?.droppedAt && (
        <Panel title="Output">
          <p className="muted">What the program printed was dropped when it passed the board’s retention period.</p>
        </Panel>
      )}
      {failedWithNoFindings(run.reasons, run.findingCount) && (
        <Panel title="Debug">
          <p>
            A wrong index that stays inside its buffer is invisible to a sanitizer. Build with <code>-g -G</code>, and
            stop at the line and in the thread that write a wrong value. The stack and the locals are attached here.
          </p>
          <Command>{debugSuggestion(run.command, { id: run.id, project: slug })}</Command>
        </Panel>
      )}
      <Transcripts transcripts={transcripts} />
    </>
  );
}
