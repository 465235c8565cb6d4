// Times a page by its own clock. Asking from outside would run the driver's scripts in it while it loads.
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";

/** For the last page to finish what it does after loading. */
const PAUSE_MS = 200;

function watch() {
  const isLive = (control: Element) => Object.keys(control).some((key) => key.startsWith("__reactProps"));
  const timer = setInterval(() => {
    const [paint] = performance.getEntriesByName("first-contentful-paint");
    if (document.readyState === "loading" || !paint) return;
    if (![...document.querySelectorAll("button, input:not([type=hidden])")].every(isLive)) return;
    clearInterval(timer);
    console.info(performance.now());
  }, 10);
}

/** Gives the milliseconds until a page is painted and its controls work. Only the browser's cache is kept between two. */
export async function timedLoads(page: Page) {
  await page.addInitScript(watch);
  return async (url: string): Promise<number> => {
    await sleep(PAUSE_MS);
    const told = page.waitForEvent("console", (message) => message.type() === "info");
    const response = await page.goto(url, { waitUntil: "commit" });
    if (!response?.ok()) throw new Error(`${url}: ${response?.status()}`);
    return Number((await told).text());
  };
}
