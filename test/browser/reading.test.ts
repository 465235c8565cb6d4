import { describe } from "vitest";
import { withBoardInBrowser } from "../support/browser";
import { describeWith } from "../support/needs";
import { firstSteps } from "./reading/first-steps";
import { findingPage } from "./reading/finding";
import { lists } from "./reading/lists";
import { findingThings } from "./reading/finding-things";
import { overview } from "./reading/overview";

describeWith(["Chromium"], "reading the board", () => {
  const session = withBoardInBrowser();
  // This one needs the board empty.
  describe("a new board in the browser", () => firstSteps(session));
  describe("a finding's page", () => findingPage(session));
  describe("the lists of findings and runs", () => lists(session));
  describe("finding things", () => findingThings(session));
  describe("the views across runs", () => overview(session));
});
