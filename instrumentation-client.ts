// Runs in the browser before any page.
import { dropSecondClicks, NAVIGATION } from "@/app/_components/ui/input-guards";

// Zod would try to compile its parsers, which the content security policy forbids and reports. Setting this global,
// which Zod reads, keeps the library itself off the pages that do not need it.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

dropSecondClicks();

export const onRouterTransitionStart = (): boolean => window.dispatchEvent(new Event(NAVIGATION));
