import { afterAll, beforeAll, describe } from "vitest";
import { withBoardInBrowser } from "../support/browser";
import { startForges } from "../support/forges";
import { describeWith } from "../support/needs";
import { nodes } from "./fleet/nodes";
import { story } from "./fleet/story";

describeWith(["Chromium"], "a board with agents and a forge", () => {
  let forges: Awaited<ReturnType<typeof startForges>>;
  const env: Record<string, string> = {};
  beforeAll(async () => void Object.assign(env, (forges = await startForges()).env));
  afterAll(() => forges.stop());
  const session = withBoardInBrowser({ env });
  describe("a fleet and its board", () => nodes(session, () => forges));
  describe("the whole story", () => story(session, () => forges));
});
