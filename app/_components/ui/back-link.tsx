import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./back-link.module.css";
import { Link } from "./link";

export function BackLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className={styles.back}>
      <ArrowLeft />
      {children}
    </Link>
  );
}
