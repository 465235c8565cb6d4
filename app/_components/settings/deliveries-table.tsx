import { CircleCheck, CircleMinus, CircleX, Clock, GitPullRequest, RotateCw, Webhook } from "lucide-react";
import type { ReactNode } from "react";
import type { DeliveryItem } from "@/app/_server/platform/deliveries/list";
import type { ActionResult } from "@/app/_server/platform/http/action-result";
import { shortCommit } from "@/core/base/words";
import { capitalize, plural } from "../format";
import { Badge } from "../ui/badge";
import { ConfirmButton } from "../ui/confirm";
import { Row } from "../ui/layout";
import { Table, type TableColumn } from "../ui/table";
import { Time } from "../ui/time";
import { ActionButton } from "../ui/action-button";
import styles from "./settings.module.css";

const LOOKS = {
  pending: { tone: "neutral", icon: Clock, label: "Queued" },
  retrying: { tone: "warning", icon: RotateCw, label: "Retrying" },
  delivered: { tone: "success", icon: CircleCheck, label: "Delivered" },
  skipped: { tone: "neutral", icon: CircleMinus, label: "Skipped" },
  failed: { tone: "danger", icon: CircleX, label: "Failed" },
} as const;

function Summary(delivery: DeliveryItem): ReactNode {
  const { kind, pr, commit, url, state, failures, detail, updatedAt, nextAttemptAt } = delivery;
  const { label, ...look } = LOOKS[state === "pending" && failures > 0 ? "retrying" : state];
  const names = {
    "pull-request": `Comment on #${pr}`,
    "commit-status": `Status of ${shortCommit(commit ?? "")}`,
    webhook: "Webhook message",
  };
  const name = names[kind];
  return (
    <div className="rows">
      <Row>
        <span className={`with-icon ${styles.subject}`}>
          {kind === "webhook" ? <Webhook /> : <GitPullRequest />}
          {url ? <a href={url}>{name}</a> : name}
        </span>
        <Badge {...look}>{label}</Badge>
        <span className="muted">
          <Time value={updatedAt} />
        </span>
      </Row>
      {detail && <p>{capitalize(detail)}</p>}
      {failures > 0 && nextAttemptAt && (
        <p className="muted">
          {plural(failures, "attempt")} so far; the next is at {nextAttemptAt.slice(11, 19)} UTC
        </p>
      )}
    </div>
  );
}

interface Props {
  deliveries: DeliveryItem[];
  retry: (id: string) => Promise<ActionResult>;
  dismiss: (id: string) => Promise<ActionResult>;
}

export function DeliveriesTable({ deliveries, retry, dismiss }: Props): ReactNode {
  const again = ({ id, state, failures }: DeliveryItem): ReactNode =>
    (failures > 0 || state === "delivered") && (
      <Row>
        <ActionButton action={retry.bind(null, id)}>{failures > 0 ? "Retry" : "Resend"}</ActionButton>
        {failures > 0 && (
          <ConfirmButton verb="Dismiss" what="this delivery" action={dismiss.bind(null, id)}>
            It is not tried again. A pull request still gets its comment with its next upload.
          </ConfirmButton>
        )}
      </Row>
    );
  const columns: TableColumn<DeliveryItem>[] = [
    { header: "Delivery", cell: Summary },
    { header: "Action", width: "sm", cell: again },
  ];
  return <Table label="Deliveries" columns={columns} items={deliveries} />;
}
