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

function Step({ href, children }: { href?: string; children: ReactNode }): ReactNode {
  return href ? <ButtonLink href={href}>{children}</ButtonLink> : <Button disabled>{children}</Button>;
}

/** The count and the way to the other pages. A page past the end leads to the last one. */
export function Pager({ path, params = new URLSearchParams(), page, total, noun }: PagerProps): ReactNode {
  const last = Math.max(1, Math.ceil(total / PAGE_SIZE));
  if (page > last) redirect(pageHref(path, params, last));
  const range = `${formatNumber((page - 1) * PAGE_SIZE + 1)}–${formatNumber(Math.min(total, page * PAGE_SIZE))} of `;
  const hrefOf = (to: number) => (to >= 1 && to <= last ? pageHref(path, params, to) : undefined);
  return (
    <Row spread>
      <span className="muted" role="status">
        {last > 1 && range}
        {plural(total, noun)}
      </span>
      {last > 1 && (
        <nav aria-label="Pages">
          <Row>
            <Step href={hrefOf(page - 1)}>
              <ChevronLeft /> Previous
            </Step>
            <Step href={hrefOf(page + 1)}>
              Next <ChevronRight />
            </Step>
          </Row>
        </nav>
      )}
    </Row>
  );
}
