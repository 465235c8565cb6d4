"use client";

import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useMemo, useOptimistic, useTransition } from "react";
import { rememberView } from "../ui/last-view";
import styles from "./list.module.css";

interface UrlState {
  /** The list's query, with any change that is still on its way to the server. */
  params: URLSearchParams;
  /** Sets parameters, and goes back to the first page. An empty list removes one. */
  change: (values: Record<string, string[]>, history?: "push" | "replace") => void;
}

const Context = createContext<UrlState | null>(null);

export function useUrlState(): UrlState {
  const state = use(Context);
  if (!state) throw new Error("list controls must be inside a <UrlList>");
  return state;
}

/** A list whose only state is the URL. `query` is what the server made of it, bad values dropped. */
export function UrlList({ query, children }: { query: string; children: ReactNode }): ReactNode {
  const router = useRouter();
  const path = usePathname();
  const [shown, setShown] = useOptimistic(query);
  const [loading, startTransition] = useTransition();
  const view = useSearchParams().toString();
  useEffect(() => rememberView(path, view), [path, view]);

  const state = useMemo<UrlState>(
    () => ({
      params: new URLSearchParams(shown),
      change(values, history = "push") {
        const next = new URLSearchParams(shown);
        next.delete("page");
        for (const [name, list] of Object.entries(values)) {
          next.delete(name);
          for (const value of list) next.append(name, value);
        }
        startTransition(() => {
          setShown(next.toString());
          router[history](next.size > 0 ? `${path}?${next}` : path, { scroll: false });
        });
      },
    }),
    [path, router, setShown, shown],
  );

  return (
    <Context value={state}>
      <div className={styles.list} aria-busy={loading}>
        {children}
      </div>
    </Context>
  );
}
