"use client";

import clsx from "clsx";
import { Ellipsis } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Frame } from "@/core/schema/report";
import { fileName } from "@/core/base/symbols";
import { clip } from "../format";
import { Badge } from "../ui/badge";
import styles from "./stack.module.css";

const MAX_SHORT_NAME = 200;

interface FrameRowProps {
  frame: Frame;
  depth: number;
  /** The function's name without its templates and arguments. */
  shortName: string | null;
  library: string | null;
  /** Whether this is the frame that the report is located at. */
  located: boolean;
  /** The code around the frame, shown with its details. */
  source: ReactNode;
}

function placeOf({ file, line, module, pc }: Frame): string {
  if (file) return line ? `${fileName(file)}:${line}` : fileName(file);
  return [module && fileName(module), pc].filter(Boolean).join("+");
}

/** One line of a stack, which opens to the whole symbol, the whole path and the source. */
export function FrameRow({ frame, depth, shortName, library, located, source }: FrameRowProps): ReactNode {
  const [open, setOpen] = useState(false);
  const path = frame.file && [frame.file, frame.line, frame.column].filter(Boolean).join(":");
  return (
    <li>
      <button
        type="button"
        className={clsx(styles.frame, library && styles.library, located && styles.located)}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <code className={styles.depth}>{depth}</code>
        <code className={clsx("truncate", styles.name)}>
          {shortName ? clip(shortName, MAX_SHORT_NAME) : "unknown function"}
        </code>
        {library && <Badge>{library}</Badge>}
        <code className={clsx("truncate", styles.place)}>{placeOf(frame)}</code>
        <Ellipsis />
      </button>
      {open && (
        <div className={styles.details}>
          <pre tabIndex={0}>
            {frame.function ?? "The tool gave no name for this frame."}
            <span className="muted">
              {path && `\nat ${path}`}
              {frame.module && `\nin ${frame.module}`}
              {frame.pc && `\nPC ${frame.pc}`}
            </span>
          </pre>
          {source}
        </div>
      )}
    </li>
  );
}
