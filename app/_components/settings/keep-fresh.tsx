"use client";

import { useRouter } from "next/navigation";
import { useEffect } from "react";

const EVERY_MS = 3000;

/** Loads the page's data again and again, while it is in view and the board answers. */
export function KeepFresh({ slug }: { slug: string }): null {
  const router = useRouter();
  useEffect(() => {
    // A refresh that fails, or finds the session ended, makes Next leave the page, and what was typed into it.
    const refresh = async () => {
      const answer = await fetch(`/api/v1/projects/${slug}/activity`).catch(() => null);
      if (answer?.ok) router.refresh();
    };
    const timer = setInterval(() => document.hidden || void refresh(), EVERY_MS);
    return () => clearInterval(timer);
  }, [router, slug]);
  return null;
}
