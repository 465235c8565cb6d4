"use client";

import { useRouter, useSelectedLayoutSegments } from "next/navigation";
import { type ReactNode, useEffect } from "react";

const POLL_MS = 3000;
/** A finding's own page stays as it is, so that nobody decides on something that changed under their hands. */
const LIVE_PAGES = ["findings", "runs", "overview"];

/** Renders the lists anew when the project changes. `activity` is what the server had when it last rendered them. */
export function LiveUpdates(props: { slug: string; activity: string }): ReactNode {
  return LIVE_PAGES.includes(useSelectedLayoutSegments().join("/")) && <KeepFresh {...props} />;
}

/**
 * Loads the page's data again while it is in view: each time, or once the project's `activity` is another. It asks
 * first, since a refresh that fails or finds the session ended makes Next leave the page, and what was typed into it.
 */
export function KeepFresh({ slug, activity }: { slug: string; activity?: string }): null {
  const router = useRouter();
  useEffect(() => {
    const leaving = new AbortController();
    async function poll(): Promise<void> {
      if (document.hidden) return;
      const response = await fetch(`/api/v1/projects/${slug}/activity`, { signal: leaving.signal });
      if (response.ok && ((await response.json()) as { activity: string }).activity !== activity) router.refresh();
    }
    function pollLater(): void {
      // After a failure too: the board may be restarting, and the next poll will tell.
      if (!leaving.signal.aborted) setTimeout(() => void poll().then(pollLater, pollLater), POLL_MS);
    }
    pollLater();
    return () => leaving.abort();
  }, [activity, router, slug]);
  return null;
}
