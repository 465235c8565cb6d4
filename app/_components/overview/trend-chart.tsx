import type { ReactNode } from "react";
import type { Day } from "@/app/_server/domains/overview/trend";
import { formatNumber } from "../format";
import styles from "./overview.module.css";

/** Only the shapes stretch to the window. Text is placed by percentages, and keeps its size. */
const PLOT = { width: 1000, height: 170 };
const BOTTOM = PLOT.height;
const DATE_LABELS = 6;

/** The top of the scale: a round number whose half is whole. */
function ceilingOf(most: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return ([2, 4, 6, 8].find((step) => step * unit >= most) ?? 10) * unit;
}

const describe = ({ date, open, added, fixed }: Day): string => `${date}: ${open} open, ${added} new, ${fixed} fixed`;

/** Open findings as a line, over each day's new and fixed ones as bars. */
export function TrendChart({ days }: { days: Day[] }): ReactNode {
  const top = ceilingOf(Math.max(...days.flatMap(({ open, added, fixed }) => [open, added, fixed])));
  const pitch = PLOT.width / days.length;
  const barWidth = Math.min(10, pitch * 0.4);
  const xOf = (index: number): number => (index + 0.5) * pitch;
  const yOf = (count: number): number => BOTTOM - (count / top) * PLOT.height;
  const bar = (x: number, count: number, className?: string): ReactNode =>
    count > 0 && <rect className={className} x={x} y={yOf(count)} width={barWidth} height={BOTTOM - yOf(count)} />;
  const labelEvery = Math.ceil(days.length / DATE_LABELS);
  const levels = [0, top / 2, top];
  const dated = days.flatMap(({ date }, index) =>
    (days.length - 1 - index) % labelEvery === 0 ? { date, index } : [],
  );
  return (
    <svg className={styles.chart} role="img" aria-label="Open, new and fixed findings by day">
      {levels.map((count) => (
        <text key={count} x={-8} y={yOf(count) + 4} textAnchor="end">
          {formatNumber(count)}
        </text>
      ))}
      <g className={styles.dates}>
        {dated.map(({ date, index }) => (
          <text
            key={date}
            x={`${(100 * xOf(index)) / PLOT.width}%`}
            y={BOTTOM + 17}
            textAnchor={index === days.length - 1 ? "end" : "middle"}
          >
            {date}
          </text>
        ))}
      </g>
      <svg viewBox={`0 0 ${PLOT.width} ${PLOT.height}`} height={PLOT.height} preserveAspectRatio="none">
        {levels.map((count) => (
          <path key={count} className={styles.grid} d={`M0 ${yOf(count)}h${PLOT.width}`} />
        ))}
        {days.map((day, index) => (
          <g key={day.date}>
            <title>{describe(day)}</title>
            <rect className={styles.day} x={xOf(index) - pitch / 2} width={pitch} height={PLOT.height} />
            {bar(xOf(index) - barWidth, day.added, styles.added)}
            {bar(xOf(index), day.fixed, styles.fixed)}
          </g>
        ))}
        <polyline className={styles.open} points={days.map(({ open }, i) => `${xOf(i)},${yOf(open)}`).join(" ")} />
      </svg>
    </svg>
  );
}
