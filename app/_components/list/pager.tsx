import { ChevronLeft, ChevronRight } from "lucide-react";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { formatNumber, plural } from "../format";
import { Button, ButtonLink } from "../ui/button";
import { Row } from "../ui/layout";
import { PAGE_SIZE, pageHref } from "./params";

interface PagerProps {
  path: string;
  params?: URLSearchParams;
  page: number;
  total: number;
  /** What is counted, in the singular. */
  noun: string;
}

/** The count and the way to the other pages. A page past the end leads to the last one. */
export function Pager({ path, params = new URLSearchParams(), page, total, noun }: PagerProps): ReactNode {
  const last = Math.max(1, Math.ceil(total / PAGE_SIZE));
  if (page > last) redirect(pageHref(path, params, last));
  const range = `${formatNumber((page - 1) * PAGE_SIZE + 1)}–${formatNumber(Math.min(total, page * PAGE_SIZE))} of `;
  const step = (to: number, content: ReactNode) =>
    to >= 1 && to <= last ? (
      <ButtonLink href={pageHref(path, params, to)}>{content}</ButtonLink>
    ) : (
      <Button disabled>{content}</Button>
    );
  return (
    <Row spread>
      <span className="muted" role="status">
        {last > 1 && range}
        {plural(total, noun)}
      </span>
      {last > 1 && (
        <nav aria-label="Pages">
          <Row>
            {step(
              page - 1,
              <>
                <ChevronLeft /> Previous
              </>,
            )}
            {step(
              page + 1,
              <>
                Next <ChevronRight />
              </>,
            )}
          </Row>
        </nav>
      )}
    </Row>
  );
}
