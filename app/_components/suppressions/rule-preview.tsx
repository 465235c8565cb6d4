"use client";

import { type ReactNode, useEffect, useState } from "react";
import type { Preview } from "@/app/_server/domains/suppressions/scan";
import { postTo } from "../call-board";
import { formatNumber, plural } from "../format";
import { Link } from "../ui/link";

const PAUSE_MS = 300;

/** The findings that a rule would match, kept up as it is typed. */
export function RulePreview({ slug, selector }: { slug: string; selector: object }): ReactNode {
  const body = JSON.stringify(selector);
  const [answer, setAnswer] = useState<{ body: string; preview: Preview | string }>();
  useEffect(() => {
    if (body === "{}") return;
    const stale = new AbortController();
    const ask = async () => {
      const { value, error = "" } = await postTo<Preview>(slug, "suppressions/preview", { body, signal: stale.signal });
      if (!stale.signal.aborted) setAnswer({ body, preview: value ?? error });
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
    <div className="rows">
      <strong>Matches {plural(total, "finding")}</strong>
      <ul className="scrolling">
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
    </div>
  );
}
