"use client";

import { type ReactNode, useEffect, useState } from "react";
import type { Preview } from "@/app/_server/domains/suppressions/scan";
import { UNREACHABLE } from "../action-result";
import { withLabels } from "../field-labels";
import { capitalize, formatNumber, plural } from "../format";
import { Column } from "../ui/layout";
import { Link } from "../ui/link";
import styles from "./suppressions.module.css";

const PAUSE_MS = 300;

/** A sentence stands for a preview that could not be made. */
async function fetchPreview(slug: string, body: string, signal: AbortSignal): Promise<Preview | string> {
  try {
    const response = await fetch(`/api/v1/projects/${slug}/suppressions/preview`, { method: "POST", body, signal });
    const answer: unknown = await response.json();
    return response.ok
      ? (answer as Preview)
      : capitalize(withLabels((answer as { error: { message: string } }).error.message));
  } catch {
    return UNREACHABLE;
  }
}

/** The findings that a rule would match, kept up as it is typed. */
export function RulePreview({ slug, selector }: { slug: string; selector: object }): ReactNode {
  const body = JSON.stringify(selector);
  const [answer, setAnswer] = useState<{ body: string; preview: Preview | string }>();
  useEffect(() => {
    if (body === "{}") return;
    const stale = new AbortController();
    const ask = async () => {
      const preview = await fetchPreview(slug, body, stale.signal);
      if (!stale.signal.aborted) setAnswer({ body, preview });
    };
    const timer = setTimeout(() => void ask(), PAUSE_MS);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [slug, body]);

  const hint = "In a pattern, * is any characters. The function, file and library must fit one frame of a stack.";
  const preview = body === "{}" ? hint : answer?.body === body ? answer.preview : "Looking for matches…";
  return (
    <div role="status" aria-label="Preview">
      {typeof preview === "string" ? <p className="muted">{preview}</p> : <Matches preview={preview} />}
    </div>
  );
}

function Matches({ preview: { total, items } }: { preview: Preview }): ReactNode {
  if (total === 0) return <strong>Matches no finding so far</strong>;
  return (
    <Column tight>
      <strong>Matches {plural(total, "finding")}</strong>
      <ul className={styles.matches}>
        {items.map(({ id, title, location, status, url }) => (
          <li key={id} className="truncate">
            <Link href={url} target="_blank">
              {title}
            </Link>{" "}
            <span className="muted">
              {location && `${location.file}:${location.line}`} {status === "fixed" && "(fixed)"}
            </span>
          </li>
        ))}
        {total > items.length && <li className="muted">and {formatNumber(total - items.length)} more</li>}
      </ul>
    </Column>
  );
}
