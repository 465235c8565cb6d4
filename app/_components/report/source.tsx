import clsx from "clsx";
import { FileCode, FileX } from "lucide-react";
import type { ReactNode } from "react";
import { libraryOf } from "@/core/identity/frames";
import type { Frame } from "@/core/schema/report";
import { type Excerpt, excerptOf, type Sources } from "./excerpt";
import { highlight } from "./highlight";
import styles from "./source.module.css";

export function SourceLines({ excerpt }: { excerpt: Excerpt }): ReactNode {
  return (
    <pre className={styles.code} tabIndex={0}>
      <code>
        {highlight(excerpt.path, excerpt.lines).map((tokens, index) => {
          const number = excerpt.firstLine + index;
          const Line = number === excerpt.markedLine ? "mark" : "span";
          return (
            <Line key={number} className={styles.line}>
              <span className={styles.lineNumber}>{number}</span>
              {tokens.map(({ types, content }, at) => (
                <span key={at} className={clsx(types.map((type) => styles[`syntax-${type}`])) || undefined}>
                  {content}
                </span>
              ))}
            </Line>
          );
        })}
      </code>
    </pre>
  );
}

function WhyNoSource({ frame, origin }: { frame: Frame | null; origin: Sources["origin"] }): ReactNode {
  if (!frame) {
    return (
      <>
        No frame here has a line number. Build with <code>-lineinfo</code> for device code and <code>-g</code> for host
        code.
      </>
    );
  }
  // By its file alone: a compiler's stub has a name of CUDA's, and a line of the user's.
  const library = libraryOf({ ...frame, function: null });
  if (library) return `This line is in ${library} code, and source is recorded only from inside your checkout.`;
  if (origin === "run") return "This file was not in the run’s checkout, or the run was told not to record source.";
  return (
    <>
      This log came without its source. <code>raceboard run</code> in your checkout records the lines around each frame.
    </>
  );
}

/** The code around a frame with its line marked, or the reason that there is none. */
export function Source({ frame, sources }: { frame: Frame | null; sources: Sources }): ReactNode {
  const excerpt = frame && excerptOf(frame, sources.snippets);
  return (
    <div>
      {frame && (
        <div className={styles.path}>
          <FileCode />
          <code>
            {excerpt?.path ?? frame.file}:{frame.line}
          </code>
        </div>
      )}
      {excerpt ? (
        <SourceLines excerpt={excerpt} />
      ) : (
        <p className={styles.missing}>
          <FileX />
          <span>
            <WhyNoSource frame={frame} origin={sources.origin} />
          </span>
        </p>
      )}
    </div>
  );
}
