import { stringify } from "node:querystring";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { formatNumber, plural } from "../format";
import { Button, ButtonLink } from "../ui/button";
import { Row } from "../ui/layout";
import { PAGE_SIZE, pageOf, type SearchParams } from "./params";

interface PagerProps {
  given: SearchParams;
  total: number;
  /** What is counted, in the singular. */
  noun: string;
}

function Step({ href, children }: { href: string | false; children: ReactNode }): ReactNode {
  return href ? <ButtonLink href={href}>{children}</ButtonLink> : <Button disabled>{children}</Button>;
}

/** The count and the way to the other pages. A page past the end leads to the last one. */
export function Pager({ given, total, noun }: PagerProps): ReactNode {
  const page = pageOf(given);
  const last = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const hrefOf = (to: number) => `?${stringify({ ...given, page: to })}`;
  if (page > last) redirect(hrefOf(last));
  const range = `${formatNumber((page - 1) * PAGE_SIZE + 1)}–${formatNumber(Math.min(total, page * PAGE_SIZE))} of `;
  return (
    <Row spread>
      <span className="muted" role="status">
        {last > 1 && range}
        {plural(total, noun)}
      </span>
      {last > 1 && (
        <nav aria-label="Pages">
          <Row>
            <Step href={page > 1 && hrefOf(page - 1)}>
              <ChevronLeft /> Previous
            </Step>
            <Step href={page < last && hrefOf(page + 1)}>
              Next <ChevronRight />
            </Step>
          </Row>
        </nav>
      )}
    </Row>
  );
}
