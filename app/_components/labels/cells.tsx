import type { ReactNode } from "react";
import type { Part } from "@/core/identity/parts";
import type { Location } from "@/core/schema/upload";
import { fileName } from "@/core/base/symbols";

/** A file's name and line. The name gives way first, and the whole path is the tooltip. */
export function LocationCell({ location }: { location: Location | null }): ReactNode {
  if (!location) return <span className="muted">No line</span>;
  return (
    <code className="one-line muted">
      <span className="truncate" title={location.file}>
        {fileName(location.file)}
      </span>
      <span>{`:${location.line}`}</span>
    </code>
  );
}

/** What tells a finding from the one that it was split off. */
export function SplitPart({ part: { by, value } }: { part: Part }): ReactNode {
  return (
    <span className="clamp muted">
      Split off for the {by} <code>{value}</code>
    </span>
  );
}
