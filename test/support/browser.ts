import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";
import { type Board, type BoardOptions, cookieFrom, startBoard } from "./board";
import { NEEDS } from "./needs";

/** Only catches hangs: a loaded machine can take many seconds over a page. */
const PATIENCE_MS = 60_000;

/** Next adds it in an effect of the first render, so by then every component has its handlers and has run its effects. */
const HYDRATED = "next-route-announcer";

export function launchBrowser(executablePath = NEEDS.Chromium.path) {
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * A page in a fresh profile. `problems` gathers what must never happen: an uncaught error, which is also how React
 * reports a failed hydration, a dialog, a violation of the content security policy, a page that loses its title, or a
 * request to anything but the board and `alsoAt`.
 */
export async function openPage(
  browser: Browser,
  boardUrl: string,
  options: BrowserContextOptions = {},
  alsoAt?: string,
) {
  const context = await browser.newContext({ baseURL: boardUrl, viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(`${page.url()}: ${error.message}`));
  await context.exposeFunction("reportViolation", (text: string) => problems.push(text));
  await context.addInitScript(`addEventListener("securitypolicyviolation", (it) => reportViolation(
    [it.documentURI, "violates", it.effectiveDirective, it.blockedURI, it.sourceFile].join(" ")))`);
  await context.addInitScript(`new MutationObserver(() => {
    if (document.querySelector("body:has(${HYDRATED}) h1") && !document.title) reportViolation(location.href + " has no title");
  }).observe(document, { subtree: true, childList: true })`);
  page.on("dialog", (dialog) => {
    problems.push(`a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on("request", (request) => {
    if (![new URL(boardUrl).origin, alsoAt].includes(new URL(request.url()).origin))
      problems.push(`a request to ${request.url()}`);
  });
  return { page, problems };
}

export interface Session {
  board: Board;
  browser: Browser;
  page: Page;
  problems: string[];
}

/**
 * Gives a file one board, and each of its tests a blank page, signed in, that must end with no problems.
 * Starting and warming a board costs as much as five tests, so several suites share one.
 */
export function withBoardInBrowser(options?: BoardOptions) {
  const session = {} as Session;
  beforeAll(async () => {
    session.board = await startBoard(options);
    session.browser = await launchBrowser();
  });
  beforeEach(async () => {
    Object.assign(session, await openPage(session.browser, session.board.url));
    const [name, value] = (await cookieFrom(session.board.signInUrl)).split("=");
    await session.page.context().addCookies([{ name, value, url: session.board.url }]);
  });
  afterEach(async () => {
    await session.page.context().close();
    expect(session.problems).toEqual([]);
  });
  afterAll(async () => {
    await session.browser?.close();
    await session.board?.stop();
  });
  return session;
}

/** `expect`, tried again until it holds. */
export function eventually<T>(read: () => T | Promise<T>) {
  return expect.poll(read, { timeout: PATIENCE_MS });
}

/** The text of the link in each row of the named table. */
export function rowTitles(page: Page, table: string) {
  return page.getByRole("table", { name: table, exact: true }).getByRole("link").allInnerTexts();
}

export function panel(page: Page, name: string) {
  return page.getByRole("region", { name, exact: true });
}

/** Loads a page, or the same one again, and waits until it takes input. */
export async function visit(page: Page, url?: string) {
  const response = await (url ? page.goto(url) : page.reload());
  await hydrated(page);
  return response;
}

export const hydrated = (page: Page) => page.waitForSelector(HYDRATED, { state: "attached" });

/** axe takes many turns of the event loop. What it says of a page that changed meanwhile is of no state that it had. */
const AUDIT = `(async () => {
  for (;;) {
    let changed = false;
    const observer = new MutationObserver(() => (changed = true));
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
    // Every rule runs. Describing each element that passed would take longer than that.
    const { violations } = await axe.run({ resultTypes: ["violations"] });
    observer.disconnect();
    if (!changed || violations.length === 0) return violations;
  }
})()`;

/** What axe-core holds against the page as it stands, one line for each element. */
export async function accessibilityFaults(page: Page) {
  if (await page.evaluate('typeof axe === "undefined"')) await page.evaluate(axe.source);
  const violations = await page.evaluate<axe.Result[]>(AUDIT);
  return violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
  );
}

/** How many pixels wider than the window the page is. */
export function sidewaysOverflow(page: Page) {
  return page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
}
