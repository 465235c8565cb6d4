import type { ReactNode } from "react";
import type { Access, Report } from "@/core/schema/report";
import { clip, formatDim3 } from "../format";
import styles from "./race-figure.module.css";

const WIDTH = 760;
const WARP = { lanes: 32, pitch: 10, y: 1, height: 14 };
/** Two accesses of up to 16 bytes that overlap lie within this many. */
const MEMORY = { bytes: 32, pitch: 14, y: 71, height: 20 };
const MEMORY_X = (WIDTH - MEMORY.bytes * MEMORY.pitch) / 2;

const VERBS = { read: "Read", write: "Write", atomic: "Atomic", unknown: "Access" };

function nameOf({ thread, block, lane }: Access): string {
  const parts = [block && `block ${formatDim3(block)}`, thread && `thread ${formatDim3(thread)}`];
  return [...parts, lane !== undefined && `lane ${lane}`].filter(Boolean).join(", ") || "an unknown thread";
}

const toneOf = (access: Access): string | undefined => (access.direction === "read" ? styles.reads : styles.writes);

interface Span {
  start: number;
  end: number;
}

/** Which of the drawn bytes each access covers. What is unknown of one is taken from the other. */
function spansOf(accesses: Access[], address: string): Span[] {
  const sizeOf = (access: Access): number =>
    Math.min(access.size ?? accesses.find(({ size }) => size)?.size ?? 1, MEMORY.bytes / 2);
  const centred = Math.floor((MEMORY.bytes - Math.max(...accesses.map(sizeOf))) / 2);
  return accesses.map((access) => {
    const start = centred + Number(BigInt(access.address ?? address) - BigInt(address));
    return { start, end: start + sizeOf(access) };
  });
}

function Warp({ access, x, span }: { access: Access; x: number; span: Span }): ReactNode {
  const from = x + ((access.lane ?? WARP.lanes / 2) % WARP.lanes) * WARP.pitch + WARP.pitch / 2 - 1;
  const middle = Math.min(MEMORY.bytes, Math.max(0, (span.start + span.end) / 2));
  const [top, to] = [WARP.y + WARP.height, MEMORY_X + middle * MEMORY.pitch];
  return (
    <g>
      {Array.from({ length: WARP.lanes }, (_, lane) => (
        <rect
          key={lane}
          className={lane === access.lane ? toneOf(access) : styles.cell}
          x={x + lane * WARP.pitch}
          y={WARP.y}
          width={WARP.pitch - 2}
          height={WARP.height}
          rx={2}
        />
      ))}
      <path
        className={styles.link}
        d={`M${from} ${top}C${from} ${top + 40} ${to} ${MEMORY.y - 40} ${to} ${MEMORY.y}`}
      />
    </g>
  );
}

/** A race inside a kernel: each thread in its warp, and the bytes on which they met. */
export function Meeting({ report }: { report: Report }): ReactNode {
  const accesses = [0, 1].map((index): Access => report.accesses[index] ?? { direction: "unknown" });
  const address = accesses.find((access) => access.address)?.address;
  const spans = spansOf(accesses, address ?? "0x0");
  const space = accesses.find((access) => access.space)?.space;
  const where = [report.allocation?.name && clip(report.allocation.name, 50), space && `${space} memory`];
  const toneOfByte = (byte: number): string | undefined => {
    const users = accesses.filter((_, index) => spans[index] && spans[index].start <= byte && byte < spans[index].end);
    return users.length > 1 ? styles.clash : users[0] ? toneOf(users[0]) : styles.cell;
  };
  return (
    <div
      className={styles.figure}
      role="img"
      aria-label={`${accesses.map(nameOf).join(" and ")} met on ${address ?? "one address"}`}
    >
      <div className={styles.threads}>
        {accesses.map((access, index) => (
          <div key={index}>
            {VERBS[access.direction]} by {nameOf(access)}
          </div>
        ))}
      </div>
      <svg viewBox={`0 0 ${WIDTH} ${MEMORY.y + MEMORY.height + 4}`}>
        {accesses.map((access, index) => (
          <Warp
            key={index}
            access={access}
            x={index === 0 ? 1 : WIDTH - WARP.lanes * WARP.pitch}
            span={spans[index] ?? { start: 0, end: 0 }}
          />
        ))}
        {Array.from({ length: MEMORY.bytes }, (_, byte) => (
          <rect
            key={byte}
            className={toneOfByte(byte)}
            x={MEMORY_X + byte * MEMORY.pitch}
            y={MEMORY.y}
            width={MEMORY.pitch - 2}
            height={MEMORY.height}
            rx={2}
          />
        ))}
      </svg>
      <div className={styles.bytes}>{[report.overlap?.address ?? address, ...where].filter(Boolean).join(" · ")}</div>
    </div>
  );
}
