"use client";

import {
  Activity,
  BellOff,
  Bug,
  Check,
  ChevronsUpDown,
  GitCompareArrows,
  Server,
  Settings,
  TrendingUp,
  Upload,
  Users,
} from "lucide-react";
import { useSelectedLayoutSegment } from "next/navigation";
import type { ReactNode } from "react";
import type { ProjectNeed } from "@/app/_server/domains/auth/roles";
import { useMay } from "../access/role";
import { clip } from "../format";
import { Link } from "../ui/link";
import { Menu } from "../ui/menu";
import styles from "./top-bar.module.css";

const SECTIONS: { segment: string; label: string; icon: ReactNode; need?: ProjectNeed }[] = [
  { segment: "findings", label: "Findings", icon: <Bug /> },
  { segment: "runs", label: "Runs", icon: <Activity /> },
  { segment: "nodes", label: "Nodes", icon: <Server /> },
  { segment: "overview", label: "Overview", icon: <TrendingUp /> },
  { segment: "compare", label: "Compare", icon: <GitCompareArrows /> },
  { segment: "suppressions", label: "Suppressions", icon: <BellOff /> },
  { segment: "import", label: "Import", icon: <Upload />, need: "upload" },
  { segment: "members", label: "Members", icon: <Users />, need: "admin" },
  { segment: "settings", label: "Settings", icon: <Settings />, need: "admin" },
];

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
        {SECTIONS.filter(({ need = "view" }) => may(need)).map(({ segment, label, icon }) => (
          <Link key={segment} href={`/p/${slug}/${segment}`} aria-current={segment === current ? "page" : undefined}>
            {icon}
            {label}
          </Link>
        ))}
      </nav>
    </>
  );
}
