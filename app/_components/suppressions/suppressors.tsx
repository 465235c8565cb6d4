import type { ReactNode } from "react";
import { listSuppressors } from "@/app/_server/domains/suppressions/list";
import { describeRule } from "@/core/schema/rule-scope";
import { Link } from "../ui/link";
import { Notice } from "../ui/notice";

/** Why a finding is suppressed. */
export async function Suppressors({ slug, id }: { slug: string; id: string }): Promise<ReactNode> {
  return (await listSuppressors([Number(id)])).map(({ source, rule }, index) => (
    <Notice
      key={index}
      tone="neutral"
      title={`Suppressed${rule.expires ? ` through ${rule.expires}` : ""}: ${rule.reason}`}
    >
      By a <Link href={`/p/${slug}/suppressions`}>rule {source === "file" ? "in the repository" : "on the board"}</Link>
      : <code>{describeRule(rule)}</code>
    </Notice>
  ));
}
