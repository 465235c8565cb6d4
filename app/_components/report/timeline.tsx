import clsx from "clsx";
import type { ReactNode } from "react";
import { locationFrame } from "@/core/identity/frames";
import type { Access, Report } from "@/core/schema/report";
import { fileName } from "@/core/symbols";
import { clip, plural } from "../format";
import styles from "./race-figure.module.css";

const WIDTH = 760;
const LANES_START = 130;
const WORK = { width: 380, height: 42 };
/** The later work starts before the earlier has ended: nothing makes it wait. */
const EARLIER = { x: 145, y: 4 };
const LATER = { x: 365, y: 86 };
const CLASH_X = (LATER.x + EARLIER.x + WORK.width) / 2;

const laneOf = (access: Access): string => access.stream ?? access.actor ?? "another thread";

function Lane({ report, index, at }: { report: Report; index: number; at: typeof EARLIER }): ReactNode {
  const access = report.accesses[index] ?? { direction: "unknown" };
  const frame = locationFrame(report, index);
  const middle = at.y + WORK.height / 2;
  const verb = { read: "Read", write: "Write", atomic: "Atomic access", unknown: "Access" }[access.direction];
  return (
    <g>
      <text x={0} y={middle + 4} className={styles.muted}>
        {clip(laneOf(access), 21)}
      </text>
      <path className={styles.lane} fill="none" d={`M${LANES_START} ${middle}H${WIDTH - 1}m-5 -4l5 4l-5 4`} />
      <rect className={access.direction === "read" ? styles.reads : styles.writes} {...at} {...WORK} rx={6} />
      <text x={at.x + 10} y={at.y + 17}>
        {clip(`${verb} by ${access.operation ?? (access.stream ? "work on this stream" : "host code")}`, 56)}
      </text>
      <text x={at.x + 10} y={at.y + 33} className={clsx(styles.code, styles.muted)}>
        {frame?.file ? `${clip(fileName(frame.file), 44)}:${frame.line}` : "no source line"}
      </text>
    </g>
  );
}

/** A race between two streams or threads, as two lanes of time. Tools print the later access first. */
export function Timeline({ report }: { report: Report }): ReactNode {
  const lanes = report.accesses.map((access) => clip(laneOf(access), 40));
  const shared = report.overlap ? plural(report.overlap.size, "byte") : "memory";
  const between = (EARLIER.y + WORK.height + LATER.y) / 2;
  return (
    <svg
      className={styles.figure}
      viewBox={`0 0 ${WIDTH} ${LATER.y + WORK.height + 4}`}
      role="img"
      aria-label={`Work on ${lanes[0]} may start while work on ${lanes[1]} still uses the same ${shared}`}
    >
      <Lane report={report} index={1} at={EARLIER} />
      <Lane report={report} index={0} at={LATER} />
      <path className={styles.link} d={`M${CLASH_X} ${EARLIER.y + WORK.height}V${LATER.y}`} />
      <circle className={styles.clash} cx={CLASH_X} cy={between} r={4} />
      <text x={CLASH_X - 12} y={between + 4} textAnchor="end" className={styles.clash}>
        Nothing orders these
      </text>
      <text x={CLASH_X + 12} y={between + 4} className={styles.muted}>
        {report.possible ? "Possibly the" : "The"} same {shared}
        {report.overlap && <tspan className={styles.code}> at {report.overlap.address}</tspan>}
      </text>
    </svg>
  );
}
