import {
  Archive,
  BellOff,
  CircleArrowUp,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleSlash,
  Flag,
  FlaskConical,
  type LucideIcon,
  RotateCcw,
  ThumbsUp,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Review, Status } from "@/core/schema/vocabulary";
import { Badge, type Tone } from "../ui/badge";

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

/** In a table a dot stands for the icon: a hundred drawings were a quarter of a list's HTML, and of its time to hydrate. */
function renderLook({ label, tone, icon }: Look, quiet?: boolean): ReactNode {
  return (
    <Badge tone={tone} icon={quiet ? undefined : icon} quiet={quiet}>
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

/** `compact` leaves a table's row to its title. */
export function SuppressedBadge({ compact }: { compact?: boolean }): ReactNode {
  if (!compact) return <Badge icon={BellOff}>Suppressed</Badge>;
  return (
    <span title="Suppressed">
      <Badge icon={BellOff}>
        <span className="visually-hidden">Suppressed</span>
      </Badge>
    </span>
  );
}
