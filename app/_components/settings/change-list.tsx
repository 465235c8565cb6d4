import type { ReactNode } from "react";
import type { Change, ChangeItem } from "@/app/_server/domains/manage/record";
import { plural } from "../format";
import { Time } from "../ui/time";
import styles from "./settings.module.css";
import { describeUpload, UploadWork } from "./upload-work";
import { nameOfCheck, nameOfRetirable } from "./words";

const SETTINGS = { slug: "name", defaultBranch: "default branch", repository: "repository", webhookHost: "webhook" };

function describeChange(change: Change): string {
  switch (change.type) {
    case "upload-removed": {
      const { only } = change.upload.findings;
      return `removed an upload of ${describeUpload(change.upload)}${only > 0 ? `, and with it ${plural(only, "finding")}` : ""}`;
    }
    case "required-checks":
      return [
        ...change.added.map((check) => `required ${nameOfCheck(check)}`),
        ...change.dropped.map((check) => `stopped requiring ${nameOfCheck(check)}`),
      ].join("; ");
    case "name-released":
      return `released the former name “${change.name}”`;
    case "retired":
      return `retired ${nameOfRetirable(change)}`;
    case "brought-back":
      return `brought back ${nameOfRetirable(change)}`;
    case "deleted":
      return `deleted “${change.slug}”, with ${plural(change.runs, "run")} and ${plural(change.findings, "finding")}`;
    default: {
      const { type, from, to } = change;
      if (to === null) return `removed the ${SETTINGS[type]} “${from}”`;
      return `${from === null ? "set" : "changed"} the ${SETTINGS[type]} ${from === null ? "" : `from “${from}” `}to “${to}”`;
    }
  }
}

export function ChangeList({ items }: { items: ChangeItem[] }): ReactNode {
  return (
    <ol className={styles.changes}>
      {items.map(({ id, actor, at, change }) => (
        <li key={id} className="rows inset">
          <div className="event">
            <p>
              <strong>{actor}</strong> {describeChange(change)}
            </p>
            <Time value={at} />
          </div>
          {change.type === "upload-removed" && <UploadWork {...change.upload} />}
        </li>
      ))}
    </ol>
  );
}
