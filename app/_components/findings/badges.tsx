import {
  Archive,
  CircleArrowUp,
  CircleCheck,
  CircleDot,
  CircleSlash,
  createLucideIcon,
  Flag,
  FlaskConical,
  type LucideIcon,
  RotateCcw,
  ThumbsUp,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Review, Status } from "@/core/schema/vocabulary";
import { Badge, type Tone } from "../ui/badge";

/** Lucide's own has a path for each dash, which made a fifth of a list's elements. */
const CircleDashed = createLucideIcon("circle-dashed", [
  ["circle", { key: "ring", cx: "12", cy: "12", r: "10", strokeDasharray: "3.854 4", strokeDashoffset: "1.927" }],
]);

interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export const STATUS_LOOKS: Record<Status, Look> = {
  open: { label: "Open", tone: "warning", icon: CircleDot },
  fixed: { label: "Fixed", tone: "success", icon: CircleCheck },
  regressed: { label: "Regressed", tone: "danger", icon: RotateCcw },
  retired: { label: "Retired", tone: "neutral", icon: Archive },
};

export const REVIEW_LOOKS: Record<Review, Look> = {
  unreviewed: { label: "Unreviewed", tone: "neutral", icon: CircleDashed },
  confirmed: { label: "Confirmed", tone: "danger", icon: Flag },
  "false-positive": { label: "False positive", tone: "accent", icon: CircleSlash },
  intended: { label: "Intended", tone: "accent", icon: ThumbsUp },
  upstream: { label: "Upstream", tone: "accent", icon: CircleArrowUp },
};

function renderLook({ label, ...look }: Look, quiet?: boolean): ReactNode {
  return (
    <Badge {...look} quiet={quiet}>
      {label}
    </Badge>
  );
}

export function StatusBadge({ status, quiet }: { status: Status; quiet?: boolean }): ReactNode {
  return renderLook(STATUS_LOOKS[status], quiet);
}

export function ReviewBadge({ review, quiet }: { review: Review; quiet?: boolean }): ReactNode {
  return renderLook(REVIEW_LOOKS[review], quiet);
}

export function SampleBadge(): ReactNode {
  return (
    <Badge tone="accent" icon={FlaskConical}>
      Sample
    </Badge>
  );
}
