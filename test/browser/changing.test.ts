import { afterAll, beforeAll, describe } from "vitest";
import { withBoardInBrowser } from "../support/browser";
import { startLoopback } from "../support/loopback";
import { describeWith } from "../support/needs";
import { review } from "./changing/review";
import { surprises } from "./changing/surprises";
import { suppressions } from "./changing/suppressions";
import { mistakes } from "./changing/mistakes";
import { settings } from "./changing/settings";

describeWith(["Chromium"], "changing things on the board", () => {
  // The board has no token, so the forges' addresses here are never called.
  let forge: Awaited<ReturnType<typeof startLoopback>>;
  const env: Record<string, string> = {};
  beforeAll(async () => {
    forge = await startLoopback(() => ({ status: 503 }));
    Object.assign(env, { RACEBOARD_GITHUB_API_URL: forge.origin, RACEBOARD_GITLAB_API_URL: forge.origin });
  });
  afterAll(() => forge.stop());
  const session = withBoardInBrowser({ env });
  describe("reviewing in the browser", () => review(session));
  describe("input on the board", () => surprises(session, () => forge.origin));
  describe("suppressing, exporting and debugging in a browser", () => suppressions(session));
  describe("undoing mistakes on a page", () => mistakes(session));
  describe("a project's settings", () => settings(session));
});
