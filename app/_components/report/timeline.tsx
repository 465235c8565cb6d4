import clsx from "clsx";
import type { ReactNode } from "react";
import { locationFrame } from "@/core/identity/frames";
import type { Access, Report } from "@/core/schema/report";
import { fileName } from "@/core/base/symbols";
import { clip, plural } from "../format";
import styles from "./race-figure.module.css";

const actorOf = (access: Access): string => access.stream ?? access.actor ?? "another thread";

function Track({ report, index }: { report: Report; index: number }): ReactNode {
  const access = report.accesses[index] ?? { direction: "unknown" };
  const frame = locationFrame(report, index);
  const verb = { read: "Read", write: "Write", atomic: "Atomic access", unknown: "Access" }[access.direction];
  return (
    <>
      <div className="muted">{clip(actorOf(access), 60)}</div>
      <div className={styles.track}>
        <div
          className={clsx(
            styles.work,
            index === 0 && styles.later,
            access.direction === "read" ? styles.reads : styles.writes,
          )}
        >
          {clip(`${verb} by ${access.operation ?? (access.stream ? "work on this stream" : "host code")}`, 120)}
          <div className={styles.code}>
            {frame?.file ? `${clip(fileName(frame.file), 60)}:${frame.line}` : "no source line"}
          </div>
        </div>
      </div>
    </>
  );
}

/** A race between two streams or threads, as two tracks of time. Tools print the later access first. */
export function Timeline({ report }: { report: Report }): ReactNode {
  const actors = report.accesses.map((access) => clip(actorOf(access), 40));
  const shared = report.overlap ? plural(report.overlap.size, "byte") : "memory";
  return (
    <div
      className={clsx(styles.figure, styles.timeline)}
      role="img"
      aria-label={`Work on ${actors[0]} may start while work on ${actors[1]} still uses the same ${shared}`}
    >
      <Track report={report} index={1} />
      <div className={styles.between}>
        <div className={styles.unordered}>Nothing orders these</div>
        <div className="muted">
          {report.possible ? "Possibly the" : "The"} same {shared}
          {report.overlap && <span className={styles.code}> at {report.overlap.address}</span>}
        </div>
      </div>
      <Track report={report} index={0} />
    </div>
  );
}
