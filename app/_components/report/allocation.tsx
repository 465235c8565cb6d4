import type { ReactNode } from "react";
import type { Allocation } from "@/core/schema/report";
import { formatNumber, plural } from "../format";
import { Facts } from "../ui/facts";
import { Row } from "../ui/layout";
import styles from "./report.module.css";

const BAR = { x: 40, width: 200 };

function positionOf({ relation, distance }: Allocation): string | undefined {
  if (!relation) return undefined;
  const words = { before: "before its start", inside: "inside it", after: "past its end" }[relation];
  if (distance === undefined) return words;
  if (relation === "inside") return `at byte ${formatNumber(distance)} of it`;
  // The tool counts the first byte past the end as 1 byte after it.
  const gap = relation === "after" ? distance - 1 : distance;
  return `${gap > 0 ? plural(gap, "byte") : "just"} ${words}`;
}

/** Where to draw the access: to scale inside the allocation, and near it or far from it otherwise. */
function markerOf({ relation, distance, size }: Allocation): number | null {
  const gap = (distance ?? 0) > (size ?? 0) ? 36 : 6;
  if (relation === "before") return BAR.x - gap;
  if (relation === "after") return BAR.x + BAR.width + gap;
  if (relation !== "inside" || distance === undefined || !size) return null;
  return BAR.x + BAR.width * Math.min(1, distance / size);
}

export function AllocationSummary({ allocation }: { allocation: Allocation }): ReactNode {
  const { name, address, size } = allocation;
  const marker = markerOf(allocation);
  return (
    <div className="inset">
      <Row spread>
        <Facts
          inline
          facts={[
            ["Memory", name],
            ["Size", size !== undefined && plural(size, "byte")],
            ["Starts at", address && <code>{address}</code>],
            ["The access is", positionOf(allocation)],
          ]}
        />
        {marker !== null && (
          <svg className={styles.figure} viewBox="0 0 280 40" aria-hidden>
            <path className={styles.axis} d="M0 14H280" />
            <rect className={styles.bar} {...BAR} y={6} height={16} rx={3} />
            <rect className={styles.marker} x={marker - 3} y={3} width={6} height={22} rx={2} />
            <text x={BAR.x} y={37}>
              0
            </text>
            <text x={BAR.x + BAR.width} y={37} textAnchor="end">
              {size !== undefined && formatNumber(size)}
            </text>
          </svg>
        )}
      </Row>
    </div>
  );
}
