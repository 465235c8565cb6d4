import { LogOut } from "lucide-react";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { getViewer } from "@/app/_server/domains/auth";
import { signOutAction } from "@/app/actions";
import { Button } from "../ui/button";
import { Link } from "../ui/link";
import { NameMenu } from "./name-menu";
import { parseTheme, THEME_COOKIE } from "./theme";
import { ThemeSwitch } from "./theme-switch";
import styles from "./top-bar.module.css";

/** The bar over every page. `children` is the navigation of the project in view. */
export async function TopBar({ children }: { children?: ReactNode }): Promise<ReactNode> {
  const theme = parseTheme((await cookies()).get(THEME_COOKIE)?.value);
  const viewer = await getViewer();
  return (
    <header className={styles.bar}>
      <a href="#content" className={styles.skip}>
        Skip to content
      </a>
      <Link href="/" className={`with-icon ${styles.brand}`} aria-label="Raceboard">
        {/* eslint-disable-next-line @next/next/no-img-element -- Image writes a style that the security policy forbids. */}
        <img src="/icon.svg" alt="" width={22} height={22} />
        <span>Raceboard</span>
      </Link>
      {children}
      <div className={`with-icon ${styles.tools}`}>
        {viewer && <NameMenu viewer={viewer} />}
        <ThemeSwitch initial={theme} />
        {viewer && (
          <form action={signOutAction}>
            <Button type="submit" variant="ghost" aria-label="Sign out" title="Sign out">
              <LogOut />
            </Button>
          </form>
        )}
      </div>
    </header>
  );
}
