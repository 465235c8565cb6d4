import type { ReactNode } from "react";
import { libraryOf } from "@/core/identity/frames";
import type { Frame, Stack } from "@/core/schema/report";
import type { SnippetIndex } from "@/core/identity/snippets";
import { shortenSymbol } from "@/core/base/symbols";
import { capitalize, plural } from "../format";
import { Badge } from "../ui/badge";
import { Disclosure } from "../ui/disclosure";
import { excerptOf } from "./excerpt";
import { foldFrames, type FrameGroup, type NumberedFrame } from "./fold-frames";
import { FrameRow } from "./frame-row";
import { SourceLines } from "./source";
import styles from "./stack.module.css";

/** The rows that a deep stack shows until the rest is asked for. */
const ROWS_SHOWN = 12;
/** CuSan heads a stack with its whole access, which the page has just shown. */
const RESTATED_ACCESS = /^(previous )?(atomic )?(read|write) of size .*?(?=, asynchronously$|$)/i;

interface Context {
  /** The frame whose source stands above the stack. */
  located: Frame | null;
  snippets: SnippetIndex;
}

function renderFrame({ frame, depth }: NumberedFrame, { located, snippets }: Context): ReactNode {
  const excerpt = frame === located ? null : excerptOf(frame, snippets);
  return (
    <FrameRow
      key={depth}
      frame={frame}
      depth={depth}
      shortName={frame.function && shortenSymbol(frame.function)}
      library={libraryOf(frame)}
      located={frame === located}
      source={excerpt && <SourceLines excerpt={excerpt} />}
    />
  );
}

function Fold({ text, libraries = [], children }: { text: string; libraries?: string[]; children: ReactNode }) {
  const summary = (
    <>
      <span className="muted">{text}</span>
      {libraries.map((library) => (
        <Badge key={library}>{library}</Badge>
      ))}
    </>
  );
  return (
    <li>
      <Disclosure summary={summary}>
        <ol>{children}</ol>
      </Disclosure>
    </li>
  );
}

function renderGroup({ frames, libraries }: FrameGroup, context: Context): ReactNode {
  const rows = frames.map((frame) => renderFrame(frame, context));
  if (frames.length === 1) return rows[0];
  return (
    <Fold key={frames[0]?.depth} text={plural(frames.length, "library frame")} libraries={libraries}>
      {rows}
    </Fold>
  );
}

export function StackView({ stack, ...context }: Context & { stack: Stack }): ReactNode {
  const groups = foldFrames(stack.frames, context.located);
  const rest = groups.slice(ROWS_SHOWN);
  const framesLeft = rest.reduce((sum, group) => sum + group.frames.length, 0);
  return (
    <div className={styles.stack}>
      <h3 className="caption">{capitalize(stack.label.replace(RESTATED_ACCESS, stack.role))}</h3>
      {groups.length === 0 && <p className="muted">The tool printed no frames.</p>}
      <ol>
        {groups.slice(0, ROWS_SHOWN).map((group) => renderGroup(group, context))}
        {framesLeft > 0 && (
          <Fold text={plural(framesLeft, "more frame")}>{rest.map((group) => renderGroup(group, context))}</Fold>
        )}
      </ol>
    </div>
  );
}
