import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./_styles/tokens.css";
import "./_styles/base.css";
import type { Metadata } from "next";
import { cookies } from "next/headers";
import type { ReactNode } from "react";
import { parseTheme, THEME_COOKIE } from "./_components/shell/theme";

export const metadata: Metadata = { robots: { index: false } };

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  return (
    <html lang="en" data-theme={parseTheme((await cookies()).get(THEME_COOKIE)?.value)}>
      <body>{children}</body>
    </html>
  );
}
