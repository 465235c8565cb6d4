"use client";

import { Check, ChevronsUpDown } from "lucide-react";
import { useSelectedLayoutSegment } from "next/navigation";
import type { ReactNode } from "react";
import type { ProjectNeed } from "@/app/_server/domains/auth/roles";
import { useMay } from "../access/role";
import { capitalize, clip } from "../format";
import { Link } from "../ui/link";
import { Menu } from "../ui/menu";
import styles from "./top-bar.module.css";

const SECTIONS: Record<string, ProjectNeed> = {
  findings: "view",
  runs: "view",
  overview: "view",
  compare: "view",
  suppressions: "view",
  nodes: "view",
  changes: "view",
  import: "upload",
  members: "admin",
  settings: "admin",
};

export function ProjectNav({ slug, slugs }: { slug: string; slugs: string[] }): ReactNode {
  const current = useSelectedLayoutSegment();
  const may = useMay();
  const summary = (
    <>
      <span className="visually-hidden">Project: </span>
      <span className={styles.project}>{clip(slug, 20)}</span>
      <ChevronsUpDown />
    </>
  );
  return (
    <>
      <Menu label="Projects" variant="ghost" summary={summary}>
        {slugs.map((each) => (
          <Link key={each} href={`/p/${each}/findings`}>
            {each}
            {each === slug && <Check />}
          </Link>
        ))}
      </Menu>
      <nav className={styles.sections} aria-label="Project">
        {Object.entries(SECTIONS)
          .filter(([, need]) => may(need))
          .map(([segment]) => (
            <Link key={segment} href={`/p/${slug}/${segment}`} aria-current={segment === current ? "page" : undefined}>
              {capitalize(segment)}
            </Link>
          ))}
      </nav>
    </>
  );
}
