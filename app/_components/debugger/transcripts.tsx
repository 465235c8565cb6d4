import type { ReactNode } from "react";
import type { StoredTranscript } from "@/app/_server/domains/debugger";
import { endingOf } from "@/core/debugger/script";
import { shellQuote } from "@/core/base/shell";
import { Badge } from "../ui/badge";
import { Output } from "../ui/code";
import { Disclosure } from "../ui/disclosure";
import { Panel } from "../ui/panel";
import { Time } from "../ui/time";

export function Transcripts({ transcripts }: { transcripts: StoredTranscript[] }): ReactNode {
  if (transcripts.length === 0) return null;
  return (
    <Panel title="Debugger transcripts" note="Newest first" flush>
      {transcripts.map((transcript) => {
        const { id, command, text, author, createdAt } = transcript;
        const { hit, sentence } = endingOf(transcript);
        const summary = (
          <>
            <Badge tone={hit ? "success" : "warning"}>{hit ? "Hit" : "Never hit"}</Badge>
            <span>
              {sentence}{" "}
              <span className="muted">
                {author}, <Time value={createdAt} />
              </span>
            </span>
          </>
        );
        return (
          <Disclosure key={id} summary={summary}>
            <Output>{`$ ${shellQuote(["cuda-gdb", "--args", ...command])}\n${text}`}</Output>
          </Disclosure>
        );
      })}
    </Panel>
  );
}
