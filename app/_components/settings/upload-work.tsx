import type { ReactNode } from "react";
import type { UploadSummary } from "@/app/_server/domains/manage/upload-summary";
import { shortCommit } from "@/core/base/words";
import { ReviewBadge } from "../labels/badges";
import { Comments } from "../findings/comments";
import { plural } from "../format";
import { Output } from "../ui/code";
import { Disclosure } from "../ui/disclosure";
import { Facts } from "../ui/facts";
import { Row } from "../ui/layout";
import styles from "./settings.module.css";

/** Such as "2 runs of solver, io on main at 1a2b3c4". */
export function describeUpload({ runs, targets, branch, pr, commit }: UploadSummary): string {
  return [
    `${plural(runs, "run")} of ${targets.slice(0, 3).join(", ")}${targets.length > 3 ? " and more" : ""}`,
    pr === null ? branch && `on ${branch}` : `in pull request #${pr}`,
    commit && `at ${shortCommit(commit)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Transcripts({ transcripts }: Pick<UploadSummary, "transcripts">): ReactNode {
  return transcripts.map(({ author, body }, index) => (
    <Disclosure key={index} summary={`A debugger’s transcript by ${author}`}>
      <Output>{body}</Output>
    </Disclosure>
  ));
}

function Work({ work }: { work: UploadSummary["work"][number] }): ReactNode {
  const { id, title, review, reviewedBy, reason, assignee, trackerUrl, comments, transcripts, heir } = work;
  return (
    <div className={`rows ${styles.work}`}>
      <Row>
        <strong>
          #{id} {title}
        </strong>
        <ReviewBadge review={review} />
      </Row>
      <Facts
        facts={[
          ["Reviewed by", reviewedBy],
          ["Reason", reason],
          ["Assignee", assignee],
          ["Tracker", trackerUrl],
          ["Lives on in", heir && `#${heir}, which it was merged with`],
        ]}
      />
      <Comments comments={comments} />
      <Transcripts transcripts={transcripts} />
    </div>
  );
}

/** What people decided and wrote of what only one upload saw. */
export function UploadWork({ work, transcripts }: UploadSummary): ReactNode {
  return (
    <>
      {work.map((each) => (
        <Work key={each.id} work={each} />
      ))}
      <Transcripts transcripts={transcripts} />
    </>
  );
}
