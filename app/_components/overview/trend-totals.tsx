import { CircleCheck, CirclePlus, TrendingUp } from "lucide-react";
import type { ReactNode } from "react";
import type { Trend } from "@/app/_server/domains/overview/trend";
import { formatNumber } from "../format";
import { Badge } from "../ui/badge";
import { Row } from "../ui/layout";
import { Link } from "../ui/link";
import styles from "./overview.module.css";

const LOOKS = [
  { key: "open", label: "open", tone: "accent", icon: TrendingUp },
  { key: "added", label: "new or back", tone: "danger", icon: CirclePlus },
  { key: "fixed", label: "fixed", tone: "success", icon: CircleCheck },
] as const;

/** The chart's legend. Each total leads to the list that it counts. */
export function TrendTotals({ slug, totals }: { slug: string; totals: Trend["totals"] }): ReactNode {
  return (
    <Row>
      {LOOKS.map(({ key, label, ...look }) => (
        <Link key={key} className={styles.total} href={`/p/${slug}/findings?${totals[key].query}`}>
          <Badge {...look}>
            {formatNumber(totals[key].count)} {label}
          </Badge>
        </Link>
      ))}
    </Row>
  );
}
